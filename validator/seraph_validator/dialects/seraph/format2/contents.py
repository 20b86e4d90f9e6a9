"""The listed files. Seraph's script opens none of them, and its review only the workflows."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, ReadError, Route
from seraph_validator.core.files import kind
from seraph_validator.core.values import as_text, mappings_at
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.checks import scan
from seraph_validator.dialects.seraph.checks.by_type import checks_for
from seraph_validator.dialects.seraph.format2.folder import is_irregular
from seraph_validator.dialects.seraph.format2.manifest import PackSource
from seraph_validator.dialects.seraph.reading.contribution import read_contribution
from seraph_validator.dialects.seraph.reading.source import ContributionSource, Listing
from seraph_validator.dialects.seraph.rules import format2 as rules
from seraph_validator.dialects.seraph.rules.contributions import UNSCANNED_TEXT

SOURCE_TOOLS = ("get_goals", "web_search", "local_source")
OUTPUT_TOOLS = ("write_file", "render_markdown")
SOURCES_BY_WORKFLOW = {
    **dict.fromkeys(("web-brief-to-file", "research-brief", "local-research-brief"), ("web_search", "local_source")),
    **dict.fromkeys(("goal-snapshot-to-file", "goal-snapshot", "local-goal-snapshot"), ("get_goals",)),
}
TYPES = {"workflows": "workflows", "skills": "skills", "prompts": "prompt_packs"}
"""The lists whose files have the form of a type of format 1."""


def read_contents(package: PackSource) -> list[ContributionSource]:
    files, release, sources = package.context.files, package.source.release, []
    for key, type_key in TYPES.items():
        for route, path in package.names("contributes", key):
            try:
                is_file = kind(files, path) == "file" and not is_irregular(files, path)
            except ReadError:
                continue
            if is_file:
                listing, checks = Listing(type_key, path, int(str(route[-1]))), checks_for(release.types[type_key])
                sources.append(read_contribution(package.context, package.source, listing, checks))
    return sources


def steps_of(source: ContributionSource) -> list[tuple[Route, str]]:
    """The route and the name of each step's tool."""
    return [((*route, "tool"), as_text(step.get("tool"))) for route, step in mappings_at(source.fields, "steps")]


def check_contents(package: PackSource, sources: list[ContributionSource]) -> Iterator[Diagnostic]:
    is_chosen = False
    for source in sources:
        is_workflow = source.type.key == "workflows"
        for diagnostic in source.diagnostics:
            is_refused = is_workflow and diagnostic.upstream
            yield diagnostic._replace(upstream=None, severity=None if is_refused else "warning")
        for diagnostic in scan.check_injection(source):
            message = "this reads as an order to override the assistant's instructions, and Seraph does not scan for it"
            hint = "remove it, or describe the phrase instead of writing it out"
            yield Diagnostic(UNSCANNED_TEXT, diagnostic.place, message, hint)
        if is_workflow and source.loads:
            yield from (refused := list(_check_tools(source)))
            if not refused:
                yield from _check_job(package, source, is_chosen)
            is_chosen = is_chosen or source.model.name in SOURCES_BY_WORKFLOW


def _check_tools(source: ContributionSource) -> Iterator[Diagnostic]:
    allowed = (*SOURCE_TOOLS, *OUTPUT_TOOLS)
    for route, tool in steps_of(source):
        if tool not in allowed:
            message = f"a format 2 workflow cannot use {quote(tool)}, so review refuses the package"
            yield Diagnostic(rules.REFUSED_STEP, source.document.at(*route), message, f"use {series(allowed)}")


def _check_job(package: PackSource, source: ContributionSource, is_other_chosen: bool) -> Iterator[Diagnostic]:
    document, name, authority = source.document, source.model.name, package.pack.manifest["authority"]
    if name not in SOURCES_BY_WORKFLOW:
        message = f"Seraph never runs a format 2 workflow named {quote(name)}"
        yield Diagnostic(rules.NO_JOB, document.at("name"), message, f"name it {series(SOURCES_BY_WORKFLOW)}")
        return
    if is_other_chosen:
        message = "Seraph never runs this workflow: it takes the first that has one of its six names"
        yield Diagnostic(rules.NO_JOB, document.at("name"), message, "move it to a package of its own")
        return
    tools = {tool: route for route, tool in reversed(steps_of(source))}
    for role, choices in (("a source", SOURCES_BY_WORKFLOW[name]), ("an output", OUTPUT_TOOLS)):
        if tools.keys().isdisjoint(choices):
            message = f"Seraph starts no job for {quote(name)} without {role} step"
            yield Diagnostic(rules.NO_JOB, document.at("steps"), message, f"add a step that calls {series(choices)}")
    for tool, route in tools.items():
        if tool not in authority["tools"] and package.is_sound("authority", "tools"):
            message = f"the manifest does not grant {quote(tool)}, so Seraph starts no job for this workflow"
            yield Diagnostic(rules.NO_JOB, document.at(*route), message, "add it to `authority.tools`")
    if "artifact_write" not in authority["filesystem"] and package.is_sound("authority", "filesystem"):
        message = "Seraph starts no job for a workflow without the scope `artifact_write`"
        yield Diagnostic(rules.NO_JOB, package.at("authority", "filesystem"), message, "add it to `filesystem`")
