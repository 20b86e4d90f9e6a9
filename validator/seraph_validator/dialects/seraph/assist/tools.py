"""A release's tools, their arguments and their boundaries, as terms."""

from collections.abc import Iterable, Iterator

from seraph_validator.core.wording import series
from seraph_validator.dialects.assisting import Term
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.tool_help import help_for, tool_help


def tools(release: Release, first: Iterable[str] = (), *, in_step: bool = False) -> Iterator[Term]:
    """Older names are only explained, as is a tool that no step can use."""
    known = tool_help(release)
    for name in dict.fromkeys([*first, *known]):
        if tool := known.get(name):
            is_offered = name == tool.name and not (in_step and release.tools[name].always_raises)
            yield Term(name, "tool", tool.purpose, tool=tool, is_offered=is_offered)


def arguments(release: Release, tool_name: str) -> Iterator[Term]:
    """The required ones first."""
    name = release.canonical_name(tool_name)
    if name in release.tools:
        for each in sorted(help_for(release, name).parameters, key=lambda each: each.need != "required"):
            detail = f"{each.type}, {each.need.replace('`', '')}"
            yield Term(each.name, "key", detail, f"{each.purpose}. {each.accepts}".strip())


def argument_values(release: Release, tool_name: str, argument: str) -> list[Term]:
    parameter = (release.tool(tool_name).parameters or {}).get(argument)
    if parameter is None:
        return []
    values = (True, False) if parameter.type == "boolean" else parameter.values
    return [Term(value, "value") for value in values]


def boundaries(release: Release, needed_by: Iterable[str]) -> Iterator[Term]:
    """First those that the named tools cross."""
    needed = [boundary for tool in needed_by for boundary in release.tool(tool).boundaries]
    for name in dict.fromkeys([*needed, *sorted(release.boundaries)]):
        crossing = [key for key, tool in release.tools.items() if name in tool.boundaries]
        facts = {
            "A boundary is a kind of access that a package must declare.": True,
            f"This one is crossed by {series(crossing, 'and')}.": crossing,
            "It needs `permissions.network` too.": name in release.network_boundaries,
            "Installing a package that crosses it waits for approval.": name in release.approval_boundaries,
        }
        detail = "boundary that a listed tool crosses" if name in needed else "boundary"
        yield Term(name, "value", detail, " ".join(fact for fact, holds in facts.items() if holds))
