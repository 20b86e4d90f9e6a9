"""Edited files that are not yet on disk, and a view of a package with them in place."""

from __future__ import annotations

import os
from typing import NamedTuple

from seraph_validator.engine import limits
from seraph_validator.engine.files import Folder


class Draft(NamedTuple):
    path: str
    """As findings show it."""
    saved: bytes
    edited: bytes


Drafts = dict[str, Draft]
"""By real path: links and overlapping targets reach one file under several names."""


class DraftFolder(Folder):
    def __init__(self, root: str, drafts: Drafts) -> None:
        super().__init__(root)
        self._drafts = drafts

    def read(self, name: str, limit: int = limits.FILE_BYTES) -> bytes:
        saved = super().read(name, limit)
        draft = self._drafts.get(self.real_path(name))
        return draft.edited if draft else saved

    def real_path(self, name: str) -> str:
        return os.path.realpath(self.path(name))

    def why_not_editable(self, name: str) -> str | None:
        if leads_outside(self, name):
            return "a link puts it outside the package"
        return None if os.access(self.path(name), os.W_OK) else "it is read-only"


def leads_outside(folder: Folder, name: str) -> bool:
    return not os.path.realpath(folder.path(name)).startswith(os.path.join(os.path.realpath(folder.root), ""))
