"""Tools that Seraph does not have, or does not always have."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place, Route
from seraph_validator.core.spelling import Vocabulary, proposing
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.permissions import COMMAS_HINT, run_together, tool_needs
from seraph_validator.dialects.seraph.reading.source import ContributionSource, PackageSource
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.contribution_types import WORKFLOW_TOOLS
from seraph_validator.dialects.seraph.releases.derived import WORKFLOW_TOOL_PREFIX
from seraph_validator.dialects.seraph.releases.history import RELEASES
from seraph_validator.dialects.seraph.releases.tools import MCP_PREFIX
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.dialects.seraph.rules.contributions import STEP_TOOL

MISMATCH_CODE = "permission_mismatch"
# What other assistants call the same thing.
_OTHER_NAMES = {
    "run_command": ("bash", "sh", "shell", "terminal", "exec", "command", "git", "grep", "glob", "ls", "listfiles"),
    "execute_code": ("python", "runcode", "runpython", "codeinterpreter"),
    "read_file": ("read", "cat", "openfile", "fileread"),
    "write_file": ("write", "savefile", "createfile", "filewrite"),
    "apply_workspace_patch": ("edit", "editfile", "patch", "applypatch"),
    "browse_webpage": ("webfetch", "fetch", "fetchurl", "curl", "browser"),
    "web_search": ("search", "google"),
    "todo": ("todowrite", "tasks"),
}


def tool_diagnostics(package: PackageSource) -> dict[str, Diagnostic]:
    """One diagnostic for each such tool in a package, by the tool's name."""
    release, permissions = package.release, package.manifest.model.permissions
    has_server = any(source.type.is_server for source in package.contributions)
    found: dict[str, Diagnostic] = {}
    for source, route, name, is_used in _mentions(package.contributions):
        condition = release.tool(name).only_while
        if name.startswith(MCP_PREFIX) and not has_server and "*" not in name:
            condition = "an MCP server supplies it, and this package has none"
        if condition and name not in found:
            message = f"the tool {quote(name)} exists only while {condition}"
            hint = "tell operators so in the package's description"
            found[name] = Diagnostic(rules.CONDITIONAL_TOOL, source.document.at(*route), message, hint)
        elif _is_unknown(source, name):
            if name not in found:
                is_refused = is_used and bool(permissions.unmet(tool_needs(release, name), release))
                diagnostic = _unknown_tool(source, source.document.at(*route), name, is_refused)
                found[name] = diagnostic.with_upstream(MISMATCH_CODE if is_refused else None, source.listing.details)
            # Its needs are a guess until the name is settled, so they are not reported besides.
            source.reported.mark(route)
    return found


def _mentions(sources: list[ContributionSource]) -> Iterator[tuple[ContributionSource, Route, str, bool]]:
    """Uses, which need permission, come before what a file merely requires, which does not."""
    found = [(source, use, True) for source in sources for use in source.type.tools_used(source.fields)]
    found += [(source, use, False) for source in sources for use in source.type.tools_required(source.fields)]
    for source, (route, name), is_used in found:
        if not source.reported.at_or_above(*route):
            yield source, route, source.release.canonical_name(name), is_used


def _is_unknown(source: ContributionSource, name: str) -> bool:
    """Where a workflow's tool may be named, it is a reference to resolve among all packages."""
    if "*" in name:
        return True
    if name.startswith(WORKFLOW_TOOL_PREFIX):
        return all(field.target != WORKFLOW_TOOLS for field in source.type.references)
    return name not in source.release.tools and not name.startswith(MCP_PREFIX)


def _unknown_tool(source: ContributionSource, place: Place, name: str, is_refused: bool) -> Diagnostic:
    if name.startswith(WORKFLOW_TOOL_PREFIX) and "*" not in name:
        message = "a workflow cannot call another workflow, so this one is never offered"
        return Diagnostic(STEP_TOOL, place, message, "copy that workflow's steps here")
    otherwise = "use one from `seraph-kit explain tools`, unless an MCP server supplies this"
    if is_refused:
        otherwise += ": then add it to `permissions.tools`, and `unknown` to the boundaries"
    first = next((each.versions[0] for each in RELEASES if name in each.tools), None)
    host = f"Seraph {source.release.versions[-1]}" if first else "Seraph"
    message = f"{host} has no tool named {quote(name)}, so the {source.type.label} {source.type.if_tool_unknown}"
    if first:
        hint = f"do without it: it came with {first}"
    elif "*" in name:
        hint = "list each name: there are no wildcards"
    elif any(each in source.release.tools for each in run_together(name)):
        hint = COMMAS_HINT
    else:
        hint = unknown_tool_hint(source.release, name, otherwise)
    return Diagnostic(rules.UNKNOWN_TOOL, place, message, hint)


def unknown_tool_hint(release: Release, name: str, otherwise: str) -> str:
    word = name.partition("(")[0].lower().replace("_", "").replace("-", "")
    if meant := next((tool for tool, words in _OTHER_NAMES.items() if word in words and tool in release.tools), None):
        return proposing(name, meant, f"Seraph's tool for that is `{meant}`: see `seraph-kit explain {meant}`")
    return Vocabulary(release.tools).hint(name, otherwise)
