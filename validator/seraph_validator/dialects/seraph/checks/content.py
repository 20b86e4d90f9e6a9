"""Values that Seraph silently reads otherwise than they were meant. Skills and workflows take almost any."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.values import as_mapping, leaves, mappings_at
from seraph_validator.core.wording import kind_of, quote, subject
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.rules import contributions as rules
from seraph_validator.results import Replace

_TRUE_WORDS = ("true", "yes", "on", "y", "1")
# Steps in other workflow formats have these.
_FLOW_KEYS = ("if", "when", "unless", "condition", "for_each", "foreach", "loop", "retry", "retries", "parallel")
_TOOL_KEYS = ("tools", "allowed-tools", "allowed_tools", "required_tools")


def check_front_matter(source: ContributionSource) -> Iterator[Diagnostic]:
    fields, requires = source.fields, source.fields.get("requires")
    if requires and not isinstance(requires, dict) and not source.reported.touches("requires"):
        message = f"`requires` is {kind_of(requires)}, not a mapping, so Seraph silently discards it"
        yield ignored(source, ("requires",), message, "write `tools: [...]` under it")._replace(severity="error")
    yield from _flags(source, (), fields, enabled=True, user_invocable=False)
    if fields.get("disabled") and "enabled" not in fields:
        message = f"Seraph does not read `disabled`, so this {source.type.label} stays on"
        yield ignored(source, ("disabled",), message, "write `enabled: false`")
    for key in ("name", "description"):
        if isinstance(fields.get(key), str) and fields[key].isspace():
            yield ignored(source, (key,), f"`{key}` is only white space", f"give the {source.type.label} a {key}")


def check_skill(source: ContributionSource) -> Iterator[Diagnostic]:
    requires = as_mapping(source.fields.get("requires"))
    if not source.reported.touches("requires"):
        if requires.get("skills"):
            message = "only workflows can require skills, so Seraph ignores `requires.skills` here"
            yield ignored(source, ("requires", "skills"), message, "remove it")
        for key in _TOOL_KEYS:
            if source.fields.get(key) and "tools" not in requires:
                yield ignored(source, (key,), f"Seraph does not read `{key}` here", "list tools under `requires.tools`")
    if not source.body and source.loads:
        message = "the skill has no text after its front matter, so it adds no instructions to the prompt"
        hint = "write them below the closing `---`"
        yield Diagnostic(rules.EMPTY_CONTENT, source.document.at("name"), message, hint, severity="note")


def ignored(source: ContributionSource, route: Route, message: str, hint: str) -> Diagnostic:
    return Diagnostic(rules.IGNORED_VALUE, source.document.at(*route), message, hint)


def altered_values(source: ContributionSource, route: Route, value: object) -> Iterator[Diagnostic]:
    """For a place that takes any type: each value at or below it that YAML changed, as 9:30 to 570."""
    for inner, leaf in leaves(value, route):
        if isinstance(leaf, int | float) and str(leaf).lower() != source.document.typed(*inner).lower():
            from seraph_validator.core.parsing.yaml_surprises import altered

            if not source.reported.at_or_above(*inner) and (diagnostic := altered(source.document, inner, leaf)):
                yield diagnostic


def check_workflow_values(source: ContributionSource) -> Iterator[Diagnostic]:
    if source.fields.get("skills") and not source.reported.touches("requires"):
        yield ignored(source, ("skills",), "Seraph does not read `skills` here", "move it under `requires`")
    optional_texts: list[tuple[Route, object]] = [
        ((key,), source.fields.get(key)) for key in ("result", "runtime_profile", "output_surface")
    ]
    for name, spec in as_mapping(source.fields.get("inputs")).items():
        yield from _flags(source, ("inputs", name), as_mapping(spec), required=True, artifact_input=False)
        if as_mapping(spec).get("optional") and "required" not in spec:
            message = "Seraph does not read `optional`, so this input is still required"
            yield ignored(source, ("inputs", name, "optional"), message, "write `required: false`, with a `default`")
    for route, step in mappings_at(source.fields, "steps"):
        yield from _flags(source, route, step, continue_on_error=False)
        for key in (key for key in _FLOW_KEYS if key in step):
            message = f"Seraph does not read `{key}`: it runs every step once, in order"
            yield ignored(source, (*route, key), message, "remove it, or split the workflow")
        optional_texts.append(((*route, "id"), step.get("id")))
    for route, value in optional_texts:
        if value == 0:
            typed = quote(source.document.typed(*route))
            message = f"YAML reads {typed} as {kind_of(value)}, so Seraph takes {subject(route)} as unset"
            yield ignored(source, route, message, "put it in quotes if it is text, or remove the key")


def _flags(
    source: ContributionSource, route: Route, fields: dict[str, object], **defaults: bool
) -> Iterator[Diagnostic]:
    for key, default in defaults.items():
        value = fields.get(key, default)
        is_plain = value in (True, False) or str(value).lower() in _TRUE_WORDS or not (value or default)
        if is_plain or source.reported.at_or_above(*route, key):
            continue
        place, typed = source.document.at(*route, key), source.document.typed(*route, key)
        shown = f"the text {quote(value)}" if isinstance(value, str) else kind_of(value)
        message = f"`{key}` is {shown}, which Seraph takes as {'true' if value else 'false'}"
        fix = None
        if typed.lower() in ('"false"', "'false'") and place.start is not None:
            fix = Replace(place.file, place.start, place.start + len(typed), "false", f"unquoted {quote(typed)}")
        yield Diagnostic(rules.MISREAD_FLAG, place, message, "write `true` or `false`, without quotes", fix)
