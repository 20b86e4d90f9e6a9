"""What the event that started the job says about the base of the change, and about a maintainer's acceptance."""

import json
import os
from pathlib import Path
from typing import Any

from seraph_validator.commands.gate import Base
from seraph_validator.commands.gate.repository import Repository
from seraph_validator.core.values import as_mapping, as_text
from seraph_validator.core.wording import quote
from seraph_validator.options import UsageError


class Event:
    def __init__(self) -> None:
        self.name = os.environ.get("GITHUB_EVENT_NAME", "")
        path = os.environ.get("GITHUB_EVENT_PATH")
        self._payload: Any = json.loads(Path(path).read_bytes()) if path else {}

    @property
    def has_base(self) -> bool:
        return self.name == "pull_request" or bool(self._base_commit)

    def accepts(self, label: str) -> bool:
        """Only the run that the label itself starts counts, so that a later push needs accepting again.

        A merge queue knows no labels, and takes only pull requests that have passed.
        """
        is_labelling = self._text("action") == "labeled" and self._text("label", "name") == label
        return is_labelling or self.name == "merge_group"

    def base(self, repository: Repository, ref: str | None) -> Base:
        """`ref` is taken as given, unless it only names the pull request's base, which may have moved on since."""
        branch = self._text("pull_request", "base", "ref") or os.environ.get("GITHUB_BASE_REF", "")
        if ref and ref not in (self._text("pull_request", "base", "sha"), branch, f"origin/{branch}"):
            return Base.of(repository, ref)
        if parent := self._merged_into(repository):
            return Base.of(repository, parent, ref or branch or parent)
        head = self._text("pull_request", "head", "sha")
        if head and head != repository.resolve("HEAD") and repository.fork_point(head) != head:
            raise UsageError(f"the checkout does not hold the pull request's commit {quote(head)}: check that out")
        if not (ref := ref or self._base_commit or branch):
            raise UsageError("the base of this pull request is not known: give `base-ref`")
        return Base.of(repository, ref)

    @property
    def _base_commit(self) -> str:
        pushed_over = self._text("before") if self.name == "push" else ""
        return self._text("pull_request", "base", "sha") or self._text("merge_group", "base_sha") or pushed_over

    def _merged_into(self, repository: Repository) -> str | None:
        """The first parent, if the checkout is GitHub's trial merge and not a merge of the author's own."""
        parents, head = repository.parents(), self._text("pull_request", "head", "sha")
        if len(parents) != 2:
            return None
        is_trial = self.name == "pull_request" and os.environ.get("GITHUB_SHA") == repository.resolve("HEAD")
        return parents[0] if parents[1] == head or (is_trial and not head) else None

    def _text(self, *route: str) -> str:
        value = self._payload
        for key in route:
            value = as_mapping(value).get(key)
        return as_text(value)
