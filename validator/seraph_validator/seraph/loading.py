"""From a package's files to its model. Whether the package is sound is for `dialect.check` to say."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from seraph_validator.engine.check import Check
from seraph_validator.engine.files import Folder
from seraph_validator.options import Options
from seraph_validator.seraph.contribution import ContributionSource
from seraph_validator.seraph.contribution_types import MANIFEST_NAMES
from seraph_validator.seraph.manifest import ManifestSource
from seraph_validator.seraph.model import Package

if TYPE_CHECKING:
    from seraph_validator.engine.files import Files
    from seraph_validator.results import Finding


class ManifestError(ValueError):
    """Seraph would not load the manifest. `findings` says why."""

    def __init__(self, findings: list[Finding]) -> None:
        first = findings[0]
        super().__init__(f"{first.file}{f':{first.line}' if first.line else ''}: {first.message}")
        self.findings = findings


def load_package(source: str | os.PathLike[str] | Files) -> Package:
    """Load the package in a folder, or behind any `Files`. Raises `ManifestError` if its manifest is unusable.

    A contribution that Seraph cannot read is still in the model, with `loads` false.
    """
    files = Folder(os.fspath(source)) if isinstance(source, str | os.PathLike) else source
    check = Check(files.root, Options())
    check.files = files
    manifest = ManifestSource(check, next(filter(files.listing("").get, MANIFEST_NAMES), MANIFEST_NAMES[0]))
    if not manifest.loads:
        check.entries = [entry for entry in manifest.entries if entry.upstream]
        raise ManifestError(check.findings())
    return Package(manifest.model, tuple(each.model for each in read_contributions(check, manifest)))


def read_contributions(check: Check, manifest: ManifestSource) -> list[ContributionSource]:
    return [ContributionSource(check, manifest.document, listing) for listing in manifest.listings]
