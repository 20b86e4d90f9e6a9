"""Context for a turn, and the user's control of what memory sources hold."""

import contextlib
import math
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host.adapter import ContextItem, Refused, Turn
from seraph_conformance.amadeus_host.reference.contributions import ActiveContribution, ActiveContributions
from seraph_conformance.amadeus_host.reference.request import Expired, RunnerRequest
from seraph_conformance.amadeus_host.reference.workspace import WorkspaceLayout
from seraph_conformance.amadeus_protocol import messages
from seraph_conformance.amadeus_protocol.constants import MAX_PAGE, USER_TEXT_GRANT

TURN_BUDGET_TOKENS = 4000
BYTES_PER_TOKEN = 4
MEMORY_SECONDS = 60


class ContextService:
    def __init__(self, contributions: ActiveContributions, layout: WorkspaceLayout) -> None:
        self._contributions = contributions
        self._layout = layout

    def gather(self, session: str, user_text: str, language: str = "en") -> Turn:
        """Ask all sources at once. One that is late, busy or fails adds nothing, and never fails the turn."""
        sources = [
            contribution for contribution in self._contributions.all("context_source") if contribution.takes_work
        ]
        turn_id = uuid.uuid4().hex
        asked: list[tuple[ActiveContribution, int, RunnerRequest]] = []
        for source in sources:
            budget = min(int(source.declared["max_tokens"]), TURN_BUDGET_TOKENS // len(sources))
            params = {**self._turn_params(source, session, turn_id, user_text), "language": language}
            with contextlib.suppress(Refused):
                asked.append((source, budget, self._ask(source, {**params, "budget_tokens": budget})))
        items: list[ContextItem] = []
        late = []
        for source, budget, request in asked:
            try:
                texts = [item.text for item in request.result(messages.QueryResult).items]
            except Refused as failure:
                if isinstance(failure, Expired):
                    late.append(source.qualified_id)
                source.log(f"{source.declared['id']} gave no context. {failure}")
            else:
                origin = f"extension:{source.plan.install.id}@{source.plan.install.version}"
                items += [ContextItem(text, origin) for text in self._within_budget(texts, budget)]
        return Turn(items, late)

    def list_memories(self, source: str, count: int) -> list[messages.MemoryItem]:
        items: list[messages.MemoryItem] = []
        cursor: dict[str, str] = {}
        while len(items) < count:
            params = {"limit": min(count - len(items), MAX_PAGE), **cursor}
            page = self._begin(source, "memory.list", params).result(messages.ListResult)
            items += page.items
            if page.next_cursor is None or not page.items:
                break
            cursor = {"cursor": page.next_cursor}
        return items[:count]

    def forget_memories(self, source: str, refs: Sequence[str]) -> list[str]:
        """Returns the refs that existed."""
        forgotten = []
        for start in range(0, len(refs), MAX_PAGE):
            request = self._begin(source, "memory.forget", {"refs": list(refs[start : start + MAX_PAGE])})
            forgotten += request.result(messages.ForgetResult).forgotten
        return forgotten

    def export_memories(self, source: str) -> Path:
        """The exported file, which is inside the package's data directory."""
        named = self._begin(source, "memory.export", {}).result(messages.ExportResult).path
        return self._inside(self._layout.data(source.partition("/")[0]), named)

    def _turn_params(self, source: ActiveContribution, session: str, turn_id: str, user_text: str) -> dict[str, Any]:
        about = {
            "turn_id": self._contributions.opaque_ref(source, turn_id),
            "session_ref": self._contributions.opaque_ref(source, session),
        }
        return {**about, "user_text": user_text} if USER_TEXT_GRANT in source.plan.grants else about

    def _ask(self, source: ActiveContribution, params: dict[str, Any]) -> RunnerRequest:
        deadline_ms = int(source.declared["deadline_ms"])
        return source.begin("context.query", {**params, "deadline_ms": deadline_ms}, deadline_ms / 1000)

    def _within_budget(self, texts: list[str], budget: int) -> list[str]:
        while sum(math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN) for text in texts) > budget:
            texts = texts[:-1]
        return texts

    def _begin(self, source: str, method: str, params: dict[str, Any]) -> RunnerRequest:
        return self._contributions.find(source, "context_source", category="memory").begin(
            method, params, MEMORY_SECONDS
        )

    def _inside(self, data: Path, named: str) -> Path:
        file = data / named
        # `data` is resolved already, so a path that resolves to itself has no link and no `..` in it.
        with contextlib.suppress(OSError, ValueError, RuntimeError):
            if file.is_relative_to(data) and file.resolve() == file and file.is_file():
                return file
        raise Refused("The export is not a plain file inside the package's data directory.")
