"""What makes Seraph refuse a contribution, beyond what its schema can say."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import as_list, as_mapping, as_text, mappings_at, names_at
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.seraph.model.names import COMMAS, run_together, step_id
from seraph_validator.dialects.seraph.releases.tools import TOOLS, canonical_name
from seraph_validator.dialects.seraph.rules import contributions as rules

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.core.parsing.document import Document
    from seraph_validator.core.schema.model import SchemaError
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource

WEBHOOK_PREFIX = "/api/automation/webhooks/"
_INPUT_TYPE_SYNONYMS = {
    "string": ("text", "str", "path", "file", "url", "date", "enum"),
    "number": ("float", "double", "decimal"),
    "array": ("list",),
    "object": ("dict", "map", "mapping", "json"),
}


def foreign_layout(source: ContributionSource) -> Diagnostic | None:
    """A file copied from a workspace or from another MCP client. Its missing keys all have that one cause."""
    fields, key_at = source.fields, source.document.key_at
    wrapper = {"mcp_servers": "mcpServers", "starter_packs": "packs"}.get(source.kind.key)
    if wrapper and wrapper in fields and "name" not in fields:
        message = f"a packaged file describes one {source.kind.label}, with no `{wrapper}` around it"
        hint = "give each entry a file of its own, with a `name`; `seraph-kit migrate` does so for a workspace"
        return Diagnostic(common.UNKNOWN_KEY, key_at(wrapper), message, hint)
    if source.kind.key == "mcp_servers" and "command" in fields and "url" not in fields:
        message = "Seraph starts no MCP server from a `command`: it only connects to a `url`"
        return Diagnostic(common.MISSING_KEY, key_at("command"), message, "serve it over HTTP, and add `url`")
    return None


def violations(source: ContributionSource) -> Iterator[Diagnostic]:
    if source.kind.key == "workflows":
        yield from _repeated_step_ids(source)
        yield from _unrequired_tools(source)
    if source.kind.key == "automation_triggers":
        yield from _webhook_endpoint(source)
    if source.kind.network_unless is not None:
        yield from repeated_config_keys(source)


def input_type(document: Document, error: SchemaError) -> Diagnostic:
    """Rewords the schema's complaint, since this mistake harms far more than the one workflow."""
    typed, choices = document.typed(*error.route), error.schema["enum"]
    word = str(error.value).lower()
    meant = next((name for name, synonyms in _INPUT_TYPE_SYNONYMS.items() if word in synonyms), word)
    hint = Vocabulary(choices).hint(meant, f"use {series(choices)}")
    if typed == "null":
        hint = 'put it in quotes: `"null"`'
    shown = quote(typed) if typed else "nothing"
    message = f"{shown} is not an input type; once this is installed, Seraph cannot start its chat assistant at all"
    return Diagnostic(rules.INPUT_TYPE, error.diagnostic.place, message, hint)


def repeated_config_keys(source: ContributionSource) -> Iterator[Diagnostic]:
    seen: set[str] = set()
    for route, field in mappings_at(source.fields, "config_fields"):
        if (key := as_text(field.get("key"))) and key in seen:
            message = f"an earlier config field also has the key {quote(key)}"
            yield Diagnostic(rules.REPEATED_ID, source.document.at(*route, "key"), message, "rename or remove one")
        seen.add(key)


def _repeated_step_ids(source: ContributionSource) -> Iterator[Diagnostic]:
    seen: set[str] = set()
    for route, step in mappings_at(source.fields, "steps"):
        if (name := step_id(step, route[-1])) in seen:
            message = f"an earlier step also has the id {quote(name)}"
            hint = "rename one of them" if step.get("id") else "that is this step's id by default: give it another `id`"
            yield Diagnostic(rules.REPEATED_ID, source.document.at(*route, "id"), message, hint)
        seen.add(name)


def _unrequired_tools(source: ContributionSource) -> Iterator[Diagnostic]:
    document, requires = source.document, source.fields.get("requires")
    listed = Vocabulary(name for name in as_list(as_mapping(requires).get("tools")) if isinstance(name, str))
    settled, aliased = set(listed.words), {canonical_name(name): name for name in listed.words}
    joined = {
        name: route for route, entry in names_at(source.fields, "requires", "tools") for name in run_together(entry)
    }
    for route, step in mappings_at(source.fields, "steps"):
        name = step.get("tool")
        if not isinstance(name, str) or not name or name in settled:
            continue
        if source.blame(("requires", "tools"), source.kind.code):
            return
        if requires and not isinstance(requires, dict):
            message = "`requires` must be a mapping, or Seraph finds no tool in it"
            yield Diagnostic(common.WRONG_TYPE, document.at("requires"), message, "write `tools: [...]` under it")
            return
        if name in joined:
            message = f"this entry is read as one name, so the step's tool {quote(name)} is not in `requires.tools`"
            yield Diagnostic(rules.STEP_TOOL, document.at(*joined[name]), message, COMMAS)
            return
        settled.add(name)
        place, hint = document.at(*route, "tool"), f"add {quote(name)} to `requires.tools`"
        if canonical_name(name) in aliased:
            hint = f"spell it the same in both places: {quote(canonical_name(name))}"
        elif (near := listed.nearest(name)) and name not in TOOLS:
            hint = f"did you mean {quote(near)}?"
        elif near and near not in TOOLS:
            hint = f"correct {quote(near)} there to {quote(name)}"
            source.reported.mark(("requires", "tools"))
        yield Diagnostic(rules.STEP_TOOL, place, f"the step's tool {quote(name)} is not in `requires.tools`", hint)


def _webhook_endpoint(source: ContributionSource) -> Iterator[Diagnostic]:
    kind, name, endpoint = (as_text(source.fields.get(key)) for key in ("trigger_type", "name", "endpoint"))
    if kind == "webhook" and name and endpoint not in ("", WEBHOOK_PREFIX + name):
        message = f"a webhook's `endpoint` must be {quote(WEBHOOK_PREFIX + name)}, after its name"
        hint = "write that, or remove `endpoint`"
        yield Diagnostic(common.INVALID_VALUE, source.document.at("endpoint"), message, hint)
