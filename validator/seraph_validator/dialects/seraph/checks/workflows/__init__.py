"""What makes Seraph refuse a workflow. The checks of its runs load the executor, and so wait until there is one."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Proposal
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.spelling import Vocabulary, did_you_mean, proposing
from seraph_validator.core.values import as_list, as_mapping, mappings_at, names_at
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.checks.tool_use import unknown_tool_hint
from seraph_validator.dialects.seraph.model.permissions import COMMAS_HINT, run_together
from seraph_validator.dialects.seraph.model.templates import step_id
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.releases.derived import WORKFLOW_TOOL_PREFIX
from seraph_validator.dialects.seraph.releases.tools import UNKNOWN_TOOL
from seraph_validator.dialects.seraph.rules import contributions as rules
from seraph_validator.results import Declare

_INPUT_TYPE_SYNONYMS = {
    "string": ("text", "str", "path", "file", "url", "date", "enum"),
    "number": ("float", "double", "decimal"),
    "array": ("list",),
    "object": ("dict", "map", "mapping", "json"),
}


def tolerated_error(source: ContributionSource, error: SchemaError) -> Diagnostic | None:
    """Schema errors that Seraph loads, and that then do more harm than their usual wording says."""
    if error.keyword == "ignoredKey":
        breaks_runs = error.value and error.meant_key in ("arguments", "inputs")
        return error.diagnostic._replace(severity="error") if breaks_runs else None
    return _input_type(source, error) if error.route[:1] + error.route[2:] == ("inputs", "type") else None


def _input_type(source: ContributionSource, error: SchemaError) -> Diagnostic:
    typed, choices = source.document.typed(*error.route), error.schema["enum"]
    word = str(error.value).lower()
    meant = next((name for name, synonyms in _INPUT_TYPE_SYNONYMS.items() if word in synonyms), word)
    near = Vocabulary(choices).nearest(meant)
    hint = did_you_mean(error.value, near) if near else f"use {series(choices)}"
    if typed == "null":
        hint = proposing(typed, "null", 'put it in quotes: `"null"`')
    shown = quote(typed) if typed else "nothing"
    message = f"{shown} is not an input type; once this is installed, Seraph cannot start its chat assistant at all"
    return Diagnostic(rules.INPUT_TYPE, error.diagnostic.place, message, hint)


def check_step_ids(source: ContributionSource) -> Iterator[Diagnostic]:
    seen: set[str] = set()
    for route, step in mappings_at(source.fields, "steps"):
        if (name := step_id(step, route[-1])) in seen:
            message = f"an earlier step also has the id {quote(name)}"
            hint = "rename one of them" if step.get("id") else "that is this step's id by default: give it another `id`"
            yield Diagnostic(rules.REPEATED_ID, source.document.at(*route, "id"), message, hint)
        seen.add(name)


def check_required_tools(source: ContributionSource) -> Iterator[Diagnostic]:
    document, release, requires = source.document, source.release, source.fields.get("requires")
    listed = Vocabulary(name for name in as_list(as_mapping(requires).get("tools")) if isinstance(name, str))
    settled, aliased = set(listed.words), {release.canonical_name(name): name for name in listed.words}
    joined = {
        name: route for route, item in names_at(source.fields, "requires", "tools") for name in run_together(item)
    }
    for route, step in mappings_at(source.fields, "steps"):
        name = step.get("tool")
        if not isinstance(name, str) or not name or name in settled:
            continue
        if source.reported.touches("requires", "tools"):
            source.refuse_for_earlier_error("requires")
            return
        if requires and not isinstance(requires, dict):
            message = "`requires` must be a mapping, or Seraph finds no tool in it"
            yield Diagnostic(common.WRONG_TYPE, document.at("requires"), message, "write `tools: [...]` under it")
            return
        if name in joined:
            message = f"this entry is read as one name, so the step's tool {quote(name)} is not in `requires.tools`"
            yield Diagnostic(rules.STEP_TOOL, document.at(*joined[name]), message, COMMAS_HINT)
            return
        settled.add(name)
        place, hint = document.at(*route, "tool"), f"add {quote(name)} to `requires.tools`"
        message, fix = f"the step's tool {quote(name)} is not in `requires.tools`", None
        if release.canonical_name(name) in aliased:
            canonical = release.canonical_name(name)
            hint = f"spell it the same in both places: {quote(canonical)}"
            hint = (
                proposing(name, canonical, hint)
                if canonical in listed.words
                else _respelling(source, aliased[canonical], canonical, hint)
            )
        elif (near := listed.nearest(name)) and name not in release.tools:
            hint = did_you_mean(name, near)
        elif near and near not in release.tools:
            hint = _respelling(source, near, name, f"correct {quote(near)} there to {quote(name)}")
            source.reported.mark(("requires", "tools"))
        elif release.tool(name) is UNKNOWN_TOOL and not name.startswith(WORKFLOW_TOOL_PREFIX):
            message = f"Seraph has no tool named {quote(name)}, and `requires.tools` lacks it too"
            hint = unknown_tool_hint(release, name, "`seraph-kit explain tools` lists Seraph's own")
        elif name in release.tools:
            fix = Declare(source.path, ("requires", "tools"), (name,), f"added {quote(name)} to `requires.tools`")
        yield Diagnostic(rules.STEP_TOOL, place, message, hint, fix)


def _respelling(source: ContributionSource, written: str, meant: str, hint: str) -> str:
    """For a name in `requires.tools`, which is not where the finding points."""
    route = ("requires", "tools", source.fields["requires"]["tools"].index(written))
    return Proposal(hint, source.document.rewrite(route, meant, f"changed {quote(written)} to {quote(meant)}"))


def check_runs(source: ContributionSource) -> Iterator[Diagnostic]:
    from seraph_validator.dialects.seraph.checks.workflows import runs

    return runs.check_runs(source)
