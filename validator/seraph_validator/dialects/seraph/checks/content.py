"""Values that Seraph silently reads otherwise than they were meant. Skills and workflows take almost any."""

import posixpath
import re
from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.files import kind
from seraph_validator.core.values import as_list, as_mapping, leaves, mappings_at
from seraph_validator.core.wording import in_quotes, kind_of, quote, subject
from seraph_validator.dialects.seraph.reading.source import ContributionSource
from seraph_validator.dialects.seraph.releases.derived import file_stem
from seraph_validator.dialects.seraph.releases.tools import MCP_PREFIX
from seraph_validator.dialects.seraph.rules import contributions as rules
from seraph_validator.results import Replace

_TRUE_WORDS = ("true", "yes", "on", "y", "1")
# Steps in other workflow formats have these.
_FLOW_KEYS = ("if", "when", "unless", "condition", "for_each", "foreach", "loop", "retry", "retries", "parallel",
              "depends_on", "on_error", "timeout")  # fmt: skip
# So have inputs in JSON Schema.
_LIMIT_KEYS = ("enum", "choices", "options", "values", "pattern", "min", "max", "minimum", "maximum", "minLength",
               "maxLength", "minItems", "maxItems")  # fmt: skip
_RELATIVE_PATH = r"(?<![\w./:~-])[\w.][\w./-]{0,200}\.[A-Za-z]\w{0,7}(?![\w/])"
NOT_CONTENT = ("readme", "license", "licence", "changelog", "notice", "manifest")
_TOOL_KEYS = ("tools", "allowed-tools", "allowed_tools", "required_tools")


def check_front_matter(source: ContributionSource) -> Iterator[Diagnostic]:
    fields, requires = source.fields, source.fields.get("requires")
    if requires and not isinstance(requires, dict) and not source.reported.touches("requires"):
        message = f"`requires` is {kind_of(requires)}, not a mapping, so Seraph silently discards it"
        discarded = ignored(source, ("requires",), message, "write `tools: [...]` under it")
        names_a_tool = any(tool in str(requires) for tool in (*source.release.tools, MCP_PREFIX, "tools"))
        yield discarded._replace(severity="error") if names_a_tool else discarded
    yield from _untrimmed_names(source)
    yield from _flags(source, (), fields, enabled=True, user_invocable=False)
    if fields.get("disabled") and "enabled" not in fields:
        message = f"Seraph does not read `disabled`, so this {source.type.label} stays on"
        yield ignored(source, ("disabled",), message, "write `enabled: false`")
    for key in ("name", "description"):
        if isinstance(fields.get(key), str) and fields[key].isspace():
            yield ignored(source, (key,), f"`{key}` is only white space", f"give the {source.type.label} a {key}")


def _untrimmed_names(source: ContributionSource) -> Iterator[Diagnostic]:
    """Seraph trims a name when it checks permissions, but not when it looks for what is required."""
    for key in ("tools", "skills") if source.type.is_tool else ("tools",):
        for index, name in enumerate(as_list(as_mapping(source.fields.get("requires")).get(key))):
            route = ("requires", key, index)
            if isinstance(name, str) and (name != name.strip() or not name) and not source.reported.at_or_above(*route):
                source.reported.mark(route)
                message = f"Seraph looks for exactly {in_quotes(name)}, so the {source.type.label} is never offered"
                hint = "remove the white space around the name" if name.strip() else "remove this entry"
                yield Diagnostic(rules.UNTRIMMED_NAME, source.document.at(*route), message, hint)


def _linked_files(source: ContributionSource) -> Iterator[Diagnostic]:
    """Agent Skills keep references and scripts beside the skill. One finding stands for them all."""
    folder = posixpath.dirname(source.path)
    for path in dict.fromkeys(re.findall(_RELATIVE_PATH, source.body)):
        candidates = (posixpath.normpath(posixpath.join(base, path)) for base in (folder, ""))
        if source.text and any(each != source.path and is_own_file(source, each) for each in candidates):
            content = source.text.content
            start = content.find(path, content.rfind(source.body))
            message = f"Seraph gives the model this file alone, and its tools do not find {quote(path)} of the package"
            hint = "put what the model needs into the skill's own text"
            yield Diagnostic(rules.PACKAGE_FILE, source.text.at(start, start + len(path)), message, hint)
            return


def check_skill(source: ContributionSource) -> Iterator[Diagnostic]:
    requires = as_mapping(source.fields.get("requires"))
    if not source.reported.touches("requires"):
        if requires.get("skills"):
            message = "only workflows can require skills, so Seraph ignores `requires.skills` here"
            yield ignored(source, ("requires", "skills"), message, "remove it")
        for key in _TOOL_KEYS:
            if source.fields.get(key) and "tools" not in requires:
                yield ignored(source, (key,), f"Seraph does not read `{key}` here", "list tools under `requires.tools`")
    yield from _linked_files(source)
    if not source.body and source.loads:
        message = "the skill has no text after its front matter, so it adds no instructions to the prompt"
        hint = "write them below the closing `---`"
        yield Diagnostic(rules.EMPTY_CONTENT, source.document.at("name"), message, hint, severity="note")


def is_own_file(source: ContributionSource, path: str) -> bool:
    """Whether the package has this file. One that any folder may have, such as a README, does not count."""
    return file_stem(path).lower() not in NOT_CONTENT and kind(source.files, path) == "file"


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
        for key in (key for key in _LIMIT_KEYS if key in as_mapping(spec)):
            message = f"Seraph does not read `{key}`: the model never sees it, and any value passes"
            yield ignored(source, ("inputs", name, key), message, "say it in the input's `description` instead")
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
