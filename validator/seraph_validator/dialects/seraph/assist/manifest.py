"""The manifest of format 1: its lists of files, and its permissions."""

from collections.abc import Iterable, Iterator

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import Spot
from seraph_validator.core.values import as_mapping, names_at
from seraph_validator.dialects.assisting import Guide, Term
from seraph_validator.dialects.seraph.assist import tools
from seraph_validator.dialects.seraph.assist.package import Draft
from seraph_validator.dialects.seraph.releases.contribution_types import WORKFLOW_TOOLS, ReferenceField


class ManifestGuide(Guide):
    def __init__(self, package: Draft) -> None:
        self._package = package
        self.lacking_keys = package.release.lacks_manifest_keys

    def schema(self, document: Document) -> str:
        return self._package.release.manifest_schema

    def values(self, spot: Spot) -> Iterable[Term] | None:
        package, release = self._package, self._package.release
        match spot.route:
            case ("contributes", str(key), int()) if key in release.types:
                return package.files(release.types[key].root, release.types[key], spot.text)
            case ("permissions", "tools", int()):
                used = dict.fromkeys(self._used_tools())
                workflows = package.names(ReferenceField("permissions.tools", WORKFLOW_TOOLS))
                return [*tools.tools(release, used), *(each for each in workflows if each.value in used)]
            case ("permissions", "execution_boundaries", int()):
                permitted = names_at(package.manifest, "permissions", "tools")
                return tools.boundaries(release, (name for _, name in permitted))
        return None

    def _used_tools(self) -> Iterator[str]:
        release = self._package.release
        for row in release.types.values():
            for _, document in self._package.contributions(row):
                yield from (release.canonical_name(name) for _, name in row.tools_used(as_mapping(document.value)))
