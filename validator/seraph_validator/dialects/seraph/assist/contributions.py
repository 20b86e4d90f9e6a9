"""The files that a package contributes: the tools, boundaries and other contributions that they name."""

from collections.abc import Iterable

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.spot import Spot, value_at
from seraph_validator.core.values import as_mapping, as_text
from seraph_validator.dialects.assisting import Fragment, Guide, Term
from seraph_validator.dialects.seraph.assist import tools
from seraph_validator.dialects.seraph.assist.package import Draft
from seraph_validator.dialects.seraph.assist.templates import placeholder_at
from seraph_validator.dialects.seraph.releases.contribution_types import (
    WORKFLOW_TOOLS,
    ContributionType,
    ReferenceField,
)

# Names that Seraph does not resolve when it loads a package, so that no check follows them.
_UNCHECKED_REFERENCES = {
    "toolset_presets": (ReferenceField("exclude_tools", WORKFLOW_TOOLS),),
    "managed_connectors": (ReferenceField("runtime_adapter.server_names", "mcp_servers"),),
}


class ContributionGuide(Guide):
    def __init__(self, package: Draft, row: ContributionType) -> None:
        self._package = package
        self._row = row
        self.syntax = "yaml" if row.format == "text" else row.format
        self.lacking_keys = tuple((key,) for key in row.unread_fields)

    def schema(self, document: Document) -> str | None:
        return self._row.schema and f"seraph/{self._row.schema}"

    def values(self, spot: Spot) -> Iterable[Term] | None:
        release, row = self._package.release, self._row
        path = ".".join(step for step in spot.route if isinstance(step, str))
        for field in (*row.references, *_UNCHECKED_REFERENCES.get(row.key, ())):
            if field.path == path:
                own_tools = tools.tools(release) if field.target == WORKFLOW_TOOLS else ()
                return [*own_tools, *self._package.names(field)]
        if (row.key, path) == ("toolset_presets", "execution_boundaries"):
            return tools.boundaries(release, self._used_tools(spot))
        return None

    def _used_tools(self, spot: Spot) -> list[str]:
        return [name for _, name in self._row.tools_used(as_mapping(spot.document.value))]


class WorkflowGuide(ContributionGuide):
    def keys(self, spot: Spot) -> Iterable[Term] | None:
        match spot.route:
            case ("steps", int(), "arguments", _):
                return tools.arguments(self._package.release, _tool_of_step(spot))
        return None

    def values(self, spot: Spot) -> Iterable[Term] | None:
        release = self._package.release
        match spot.route:
            case ("requires", "tools", int()):
                return tools.tools(release, self._used_tools(spot))
            case ("steps", int(), "tool"):
                required = self._row.tools_required(as_mapping(spot.document.value))
                return tools.tools(release, (name for _, name in required), in_step=True)
            case ("steps", int(), "arguments", str(argument)):
                return tools.argument_values(release, _tool_of_step(spot), argument)
            case ("inputs", name, "default") if value_at(spot.document.value, ("inputs", name, "type")) == "boolean":
                return [Term(True, "value"), Term(False, "value")]
        return super().values(spot)

    def fragment(self, spot: Spot) -> Fragment | None:
        return placeholder_at(spot, self._package.release)


def _tool_of_step(spot: Spot) -> str:
    return as_text(value_at(spot.document.value, (*spot.route[:2], "tool")))
