"""Steps that the checks on memory share: a source with memories in it, forgetting some, and looking for them."""

import json
import os
from pathlib import Path

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.wire import as_array
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.experiments import (
    Item,
    call_memory,
    list_memories,
    plant_memories,
    query_items,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by, once_per_run
from seraph_conformance.amadeus_runner.harness.providers import require_working
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import skip

_MOST_EXPORT_BYTES = 256 * 1024 * 1024


def memory_source(pool: RunnerPool) -> RunnerSession:
    if not pool.manifest.has_memory:
        skip("the manifest declares no context source of category `memory`")
    require_working(pool, constants.CONTEXT_CONTRACT)
    return pool.serving()


@once_per_run
def first_listing(pool: RunnerPool) -> None:
    session = memory_source(pool)
    plant_memories(pool, session)
    list_memories(session, max(len(list_memories(session).items) // 3, 1))


@once_per_run
def first_forget(pool: RunnerPool) -> None:
    session, items = own_source(pool)
    call_memory(session, "memory.forget", {"refs": [items[0]["ref"]]})


def listed_memories(pool: RunnerPool, session: RunnerSession) -> list[Item]:
    with judged_by("MEM-02", "memory.list fails"):
        first_listing(pool)
    plant_memories(pool, session)
    return list_memories(session).items or skip(
        f"the source lists no memory and learned none from events; {PREFIX}-data can give it some"
    )


def forgetful_source(pool: RunnerPool) -> tuple[RunnerSession, list[Item]]:
    """`own_source`, once it is known that memory.forget is served."""
    with judged_by("MEM-04", "memory.forget fails"):
        first_forget(pool)
    return own_source(pool)


def own_source(pool: RunnerPool) -> tuple[RunnerSession, list[Item]]:
    """A source with data of its own, for a test that forgets. Memories that a query finds come first."""
    listed_memories(pool, memory_source(pool))
    session = pool.started()
    items = list({item["ref"]: item for item in listed_memories(pool, session)}.values())
    found = {each["ref"] for item in items[:2] + items[-2:] for each in query_items(session, item["text"])}
    return session, sorted(items, key=lambda item: item["ref"] not in found)


def forget_some(session: RunnerSession, items: list[Item]) -> tuple[list[Item], list[Item]]:
    """Forget from both ends, where built-in and learned memories lie. Returns those forgotten, and the rest."""
    alone, together = items[:1], items[2:][-2:]
    for batch in filter(None, (alone, together)):
        refs = [item["ref"] for item in batch]
        forgotten = as_array(call_memory(session, "memory.forget", {"refs": refs}).get("forgotten"))
        if any(ref not in forgotten for ref in refs):
            skip("memory.forget did not report a listed memory as forgotten: see MEM-04")
    gone = alone + together
    return gone, [item for item in items if item not in gone]


def export_path(session: RunnerSession) -> Path | None:
    path = call_memory(session, "memory.export", {}).get("path")
    return session.folders.data / path if isinstance(path, str) and "\0" not in path else None


def export_error(path: Path, data: Path) -> str | None:
    if not Path(os.path.normpath(path)).is_relative_to(data):
        return "is outside the data folder"
    if Path(os.path.realpath(path)) != Path(os.path.normpath(path)):
        return "goes through a link"
    if not os.path.isfile(path):
        return "is not a file"
    try:
        _read_export(path)
    except (OSError, ValueError, RecursionError):
        return "does not hold JSON"
    return None


def _read_export(path: Path) -> object:
    with path.open("rb") as file:
        return json.loads(file.read(_MOST_EXPORT_BYTES))


def exported_text(session: RunnerSession) -> str:
    """The export as JSON in one spelling. Empty if there is none, which MEM-08 judges."""
    path = export_path(session) if session.call("memory.export", {}).ok else None
    return json.dumps(_read_export(path)) if path and not export_error(path, session.folders.data) else ""


def traces_of(session: RunnerSession, gone: list[Item], kept: list[Item]) -> list[str]:
    """Where these memories show. A text counts by itself only if no other memory has it too."""
    listed, exported, traces = list_memories(session).items, exported_text(session), []
    for item in gone:
        text = item["text"]
        is_unique = bool(text.strip()) and not any(text in other["text"] for other in kept)
        recalled = query_items(session, text) + query_items(session, samples.FACTS[0])
        for place, found in (("memory.list", listed), ("context.query", recalled)):
            if any(each["text"] == text and (is_unique or each["ref"] == item["ref"]) for each in found):
                traces.append(f"{place} still gives the forgotten memory {item['ref']!r}")
        if is_unique and json.dumps(text)[1:-1] in exported:
            traces.append(f"memory.export still gives the forgotten memory {item['ref']!r}")
    return traces
