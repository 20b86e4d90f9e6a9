"""What a host needs of this format. The conformance kit imports nothing else of it."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from posixpath import basename, dirname

from seraph_validator import pipeline
from seraph_validator.commands import new, test
from seraph_validator.commands.test import CaseResult
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, Folder, walk
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.scaffolding import Identity
from seraph_validator.dialects.seraph.model import digests
from seraph_validator.dialects.seraph.model.package import Contribution, Manifest, SeraphPackage
from seraph_validator.dialects.seraph.model.permissions import Permissions, needed
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE, MANIFEST_NAMES
from seraph_validator.dialects.seraph.rules.packages import UNDECLARED_BOUNDARY
from seraph_validator.options import DEFAULT_SERAPH, Options

__all__ = [
    "DEFAULT_RELEASE",
    "DEFAULT_SERAPH",
    "MANIFEST_NAMES",
    "TOOLS",
    "UNDECLARED_BOUNDARY",
    "CaseResult",
    "Contribution",
    "Manifest",
    "Permissions",
    "SeraphPackage",
    "find_manifests",
    "load_package",
    "needed",
    "run_cases",
    "scaffold",
    "signature_status",
]

TOOLS = DEFAULT_RELEASE.tools


def find_manifests(folder: str, most_entries: int) -> list[str]:
    """Those that Seraph would find, relative to the folder. Raises `LookupError` if it cannot be searched."""
    try:
        names = [name for name, _ in islice(walk(Folder(folder)), most_entries + 1)]
    except ReadError as error:
        raise LookupError(str(error)) from None
    if len(names) > most_entries:
        raise LookupError(f"{folder!r} holds more than {most_entries} entries; name the package's own folder")
    manifests = (name for name in names if basename(name) in MANIFEST_NAMES)
    return [name for name in manifests if not DEFAULT_RELEASE.type_of_folder(dirname(name))]


def load_package(source: str | Mapping[str, bytes]) -> pipeline.LoadedPackage:
    """The package in a folder or in memory, with the verdict of Seraph's own validator."""
    files: Files = Folder(source) if isinstance(source, str) else MemoryFiles(source)
    manifest = next(filter(files.listing("").get, MANIFEST_NAMES), MANIFEST_NAMES[0])
    options = Options("reference", seraph_version=DEFAULT_SERAPH)
    return pipeline.load_package(PackageLocation("seraph", files.root, manifest), files, options)


def run_cases(targets: Sequence[str]) -> test.CaseReport:
    """The saved workflow cases of the packages at or below these paths."""
    return test.run_cases(targets, Options())


def signature_status(manifest: Manifest, contents: Mapping[str, bytes]) -> digests.SignatureStatus | None:
    if manifest.signature is None:
        return None
    return digests.signature_status(manifest.signature, digests.governance_digest(MemoryFiles(contents)))


def scaffold(package_id: str, name: str, types: Iterable[str], kind: str) -> dict[str, bytes]:
    """The files of a new package. Raises `UsageError` for what Seraph would refuse."""
    files = new.scaffold("seraph", Identity.of(package_id, name, None), types, kind=kind).files
    return {path: text.encode() if isinstance(text, str) else text for path, text in files.items()}
