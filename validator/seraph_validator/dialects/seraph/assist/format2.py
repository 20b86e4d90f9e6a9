"""The files of a format 2 package."""

from collections.abc import Iterable, Iterator

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import Spot, value_at
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.values import as_mapping, as_text, mappings_at
from seraph_validator.dialects.assisting import Guide, Target, Term, document_of, files_below, text_of
from seraph_validator.dialects.seraph.assist.contributions import ContributionGuide
from seraph_validator.dialects.seraph.assist.package import Draft
from seraph_validator.dialects.seraph.format2.contents import OUTPUT_TOOLS, SOURCE_TOOLS, SOURCES_BY_WORKFLOW, TYPES
from seraph_validator.dialects.seraph.format2.dependencies import PackFacts
from seraph_validator.dialects.seraph.format2.manifest import SCHEMA
from seraph_validator.dialects.seraph.format2.model import DESCRIPTOR, PROGRAM, content_digest
from seraph_validator.dialects.seraph.releases import FORMAT_2_FOLDERS


def format_2_guide(package: Draft, file: str) -> Guide | None:
    if file == package.cursor.location.manifest:
        return _ManifestGuide(package)
    if file == DESCRIPTOR:
        return _AdapterGuide(package)
    folder = file.partition("/")[0]
    row = package.release.types.get(TYPES.get(folder, ""))
    if row is None or row.format == "text" or not (package.is_listed(folder, file) or row.fits(file)):
        return None
    return (_WorkflowGuide if row.is_tool else ContributionGuide)(package, row)


class _ManifestGuide(Guide):
    def __init__(self, package: Draft) -> None:
        self._package = package

    def schema(self, document: Document) -> str:
        return SCHEMA

    def values(self, spot: Spot) -> Iterable[Term] | None:
        match spot.route:
            case ("contributes", str(key), int()) if key in FORMAT_2_FOLDERS:
                return self._package.files(key, self._package.release.types.get(TYPES.get(key, "")), spot.text)
            case ("contributes", "capabilities", int()):
                name = value_at(document_of(self._package.cursor.files, DESCRIPTOR, "json").value, ("capability_id",))
                target = Target(DESCRIPTOR, "json", ("capability_id",), ("summary",))
                return [Term(as_text(name), "reference", "the adapter's capability", target=target)]
            case ("dependencies", int(), "id"):
                return self._dependencies(spot)
            case ("dependencies", int(index), "digest"):
                return self._digests(value_at(spot.document.value, ("dependencies", index, "id")))
        return None

    def _dependencies(self, spot: Spot) -> Iterator[Term]:
        entries = mappings_at(self._package.manifest, "dependencies")
        taken = [self._package.manifest.get("id"), *(each.get("id") for at, each in entries if at != spot.route[:2])]
        for index, (location, summary) in enumerate(self._package.cursor.neighbours):
            if isinstance(summary.facts, PackFacts) and summary.id:
                target = Target(location.manifest, "yaml", ("id",), ("summary",), neighbour=index)
                detail = f"package at version {summary.version}"
                yield Term(summary.id, "reference", detail, target=target, is_offered=summary.id not in taken)

    def _digests(self, package_id: object) -> Iterator[Term]:
        for location, summary in self._package.cursor.neighbours:
            if isinstance(summary.facts, PackFacts) and summary.facts.has_digest and summary.id == package_id:
                files = Folder(location.root)
                try:
                    fields = as_mapping(read_yaml(text_of(files, location.manifest)).value)
                    digest = content_digest(files, location.manifest, fields)
                except ReadError:
                    continue
                yield Term(digest, "reference", f"digest of {summary.id} {summary.version}")


class _AdapterGuide(Guide):
    syntax = "json"

    def __init__(self, package: Draft) -> None:
        self._package = package

    def schema(self, document: Document) -> str:
        return "seraph/adapter"

    def values(self, spot: Spot) -> Iterable[Term] | None:
        if spot.route == ("code_entry",) and PROGRAM in files_below(self._package.cursor.files, ""):
            return [Term(PROGRAM, "file", target=Target(PROGRAM))]
        return None


class _WorkflowGuide(ContributionGuide):
    """Seraph picks the job by the workflow's name, and ignores its arguments."""

    def values(self, spot: Spot) -> Iterable[Term] | None:
        match spot.route:
            case ("name",):
                return [Term(name, "value", "a name that Seraph runs") for name in SOURCES_BY_WORKFLOW]
            case ("steps", int(), "tool") | ("requires", "tools", int()):
                return _job_tools()
        return super().values(spot)


def _job_tools() -> Iterator[Term]:
    for names, role in ((SOURCE_TOOLS, "the source"), (OUTPUT_TOOLS, "the output")):
        about = f"In format 2, a step with this tool is {role} of a job. `authority.tools` must grant it."
        yield from (Term(name, "tool", f"{role} of a job", about) for name in names)
