"""The checks of YAML and JSON definitions, beyond what their schemas can say."""

import re
from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.spelling import Vocabulary, did_you_mean
from seraph_validator.core.values import as_mapping, as_text, mappings_at, names_at
from seraph_validator.core.wording import kind_of, quote, series
from seraph_validator.dialects.seraph.checks.content import altered_values, ignored
from seraph_validator.dialects.seraph.reading.source import Check, ContributionSource
from seraph_validator.dialects.seraph.rules import contributions as rules

_QUALITY_FIELDS = (
    "provenance",
    "confidence",
    "privacy_boundary",
    "freshness",
    "conflict_behavior",
    "suppression_rules",
)
_SECRET_ENDINGS = ("password", "secret", "token", "api_key", "apikey")
_HEADER_NAME = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_WEBHOOK_PREFIX = "/api/automation/webhooks/"


def _unless_reported(check: Check) -> Check:
    """The check, less what it says of values that already have an error."""
    return lambda source: (each for each in check(source) if not source.reported.at_or_above(*each.place.route or ()))


@_unless_reported
def check_common_fields(source: ContributionSource) -> Iterator[Diagnostic]:
    row, description = source.type, source.fields.get("description")
    if row.code and row.schema != "open-connector" and not isinstance(description, str | None):
        message = f"`description` is {kind_of(description)}, not text, so Seraph ignores it"
        yield ignored(source, ("description",), message, "put it in quotes")
    if row.has_config:
        yield from _unmasked_secrets(source)


def _unmasked_secrets(source: ContributionSource) -> Iterator[Diagnostic]:
    for route, field in mappings_at(source.fields, "config_fields"):
        if as_text(field.get("input")) == "password" or source.reported.touches(*route):
            continue
        key, hint = as_text(field.get("key")), "write `input: password`"
        if field.get("secret"):
            message = "Seraph ignores `secret`, so it shows this field's value in clear"
            yield Diagnostic(rules.CLEAR_SECRET_FIELD, source.document.at(*route, "secret"), message, hint)
        elif key.lower().endswith(_SECRET_ENDINGS):
            message = f"{quote(key)} sounds like a secret, but Seraph masks only password fields"
            yield Diagnostic(
                rules.CLEAR_SECRET_FIELD, source.document.at(*route, "key"), message, hint, severity="note"
            )


def check_config_keys(source: ContributionSource) -> Iterator[Diagnostic]:
    seen: set[str] = set()
    for route, field in mappings_at(source.fields, "config_fields"):
        if (key := as_text(field.get("key"))) and key in seen:
            message = f"an earlier config field also has the key {quote(key)}"
            yield Diagnostic(rules.REPEATED_ID, source.document.at(*route, "key"), message, "rename or remove one")
        seen.add(key)


@_unless_reported
def check_managed_connector(source: ContributionSource) -> Iterator[Diagnostic]:
    yield from (diagnostic._replace(severity="warning") for diagnostic in check_config_keys(source))
    if not source.fields.get("config_fields") and not source.reported.touches("config_fields"):
        message = (
            "the connector has no `config_fields`, so it cannot be configured, and its own switch never enables it"
        )
        yield Diagnostic(rules.NO_CONFIG_FIELDS, source.document.at("name"), message, "add at least one config field")
    yield from altered_values(source, ("runtime_adapter",), source.fields.get("runtime_adapter"))


def check_server_command(source: ContributionSource) -> Iterator[Diagnostic]:
    if "command" in source.fields and "url" not in source.fields:
        message = "Seraph starts no MCP server from a `command`: it only connects to a `url`"
        hint = "serve it over HTTP, and add `url`"
        yield Diagnostic(common.MISSING_KEY, source.document.key_at("command"), message, hint)


@_unless_reported
def check_server_address(source: ContributionSource) -> Iterator[Diagnostic]:
    from seraph_validator.core.addresses import http_host, is_private_host

    url, place = as_text(source.fields.get("url")), source.document.at("url")
    if "${" in url:
        message = "Seraph expands `${...}` only in headers, so this address is used exactly as written"
        yield Diagnostic(rules.UNEXPANDED_VARIABLE, place, message, "write the address out; move a secret to `headers`")
    elif not (host := http_host(url)):
        message = "`url` is not an http or https address, so Seraph can never connect to it"
        yield Diagnostic(rules.MCP_ADDRESS, place, message, "write it in full, such as `https://mcp.example.com/mcp`")
    elif re.search(r"[<>{}|\\^`]", host):
        message = f"{quote(host)} cannot be the name of a host, so Seraph can never connect to it"
        yield Diagnostic(rules.MCP_ADDRESS, place, message, "put the server's own host in the placeholder's place")
    elif source.release.refuses_local_servers and is_private_host(host):
        message = f"{quote(host)} is a local or private host, so Seraph refuses to install the package"
        hint = "use a public address; an operator can add a local server in Seraph's own settings"
        yield Diagnostic(rules.MCP_ADDRESS, place, message, hint)
    elif left := re.search(r"<[\w -]+>|\{[\w -]+\}", url):
        message = f"{quote(left[0])} looks like a placeholder, but Seraph uses the address exactly as written"
        yield Diagnostic(rules.UNEXPANDED_VARIABLE, place, message, "write the address out; move a secret to `headers`")


@_unless_reported
def check_server_connection(source: ContributionSource) -> Iterator[Diagnostic]:
    if (kind := as_text(source.fields.get("type")).lower()) in ("sse", "stdio", "websocket", "ws"):
        message = f"Seraph ignores `type: {kind}`, and always connects by streamable HTTP"
        yield ignored(source, ("type",), message, "give the server's streamable HTTP address, and remove `type`")
    for name, value in as_mapping(source.fields.get("headers")).items():
        route, consequence = ("headers", name), "so Seraph can never connect"
        if isinstance(name, str) and not re.fullmatch(_HEADER_NAME, name.strip()):
            message, hint = f"{quote(name)} cannot be a header's name, {consequence}", "use letters, digits and hyphens"
            yield Diagnostic(rules.MCP_HEADER, source.document.key_at(*route), message, hint)
        elif isinstance(value, str) and not value.isascii():
            message, hint = f"a header's value must be ASCII, {consequence}", "spell it in ASCII, or percent-encode it"
            yield Diagnostic(rules.MCP_HEADER, source.document.at(*route), message, hint)
        elif isinstance(value, str) and (value != value.strip() or re.search("[\0\n\v\f\r]", value)):
            message = f"this header's value has a line break, or white space at an end, {consequence}"
            hint = "write it on one line; a block that starts with `>` or `|` ends in a line break"
            yield Diagnostic(rules.MCP_HEADER, source.document.at(*route), message, hint)


def check_webhook(source: ContributionSource) -> Iterator[Diagnostic]:
    kind, name, endpoint = (as_text(source.fields.get(key)) for key in ("trigger_type", "name", "endpoint"))
    if kind == "webhook" and name and endpoint not in ("", _WEBHOOK_PREFIX + name):
        message = f"a webhook's `endpoint` must be {quote(_WEBHOOK_PREFIX + name)}, after its name"
        hint = "write that, or remove `endpoint`"
        yield Diagnostic(common.INVALID_VALUE, source.document.at("endpoint"), message, hint)


@_unless_reported
def check_trigger(source: ContributionSource) -> Iterator[Diagnostic]:
    from seraph_validator.dialects.seraph.model.cron import cron_error

    kind, schedule, endpoint = (as_text(source.fields.get(key)) for key in ("trigger_type", "schedule", "endpoint"))
    if source.reported.touches("trigger_type"):
        return
    if schedule and kind in ("cron", "poll") and (reason := cron_error(schedule)):
        message = f"{quote(schedule)} is not a cron schedule: {reason}"
        hint = 'write the minute, hour, day, month and weekday, such as `"0 9 * * mon-fri"`'
        yield Diagnostic(rules.TRIGGER_NEVER_FIRES, source.document.at("schedule"), message, hint)
    key = {"cron": "schedule", "pubsub": "topic"}.get(kind)
    if key and not as_text(source.fields.get(key)) and not source.reported.touches(key):
        message = f"this `{kind}` trigger has no `{key}`, so nothing sets it off"
        yield Diagnostic(rules.TRIGGER_NEVER_FIRES, source.document.at("trigger_type"), message, f"add `{key}`")
    if endpoint and kind != "webhook":
        message = f"Seraph discards the `endpoint` of a `{kind}` trigger"
        yield ignored(source, ("endpoint",), message, "remove it: only a webhook has one")


@_unless_reported
def check_quality_declaration(source: ContributionSource) -> Iterator[Diagnostic]:
    if "quality_declaration" in source.type.unread_fields:
        return
    declaration = as_mapping(source.fields.get("quality_declaration"))
    lacking = [key for key in _QUALITY_FIELDS if not declaration.get(key)]
    if declaration and lacking and not source.reported.touches("quality_declaration"):
        message = "the quality declaration is incomplete, so it does not count"
        yield ignored(source, ("quality_declaration",), message, f"fill in {series(lacking, 'and')}")


@_unless_reported
def check_toolset(source: ContributionSource) -> Iterator[Diagnostic]:
    release = source.release
    included = {release.canonical_name(name) for _, name in names_at(source.fields, "include_tools")}
    tools = Vocabulary(release.tools)
    for route, name in names_at(source.fields, "exclude_tools"):
        if release.canonical_name(name) in included:
            yield ignored(source, route, f"{quote(name)} is both included and excluded", "remove it from one list")
        elif name not in release.tools and (meant := tools.typo_of(name)):
            message = f"Seraph has no tool named {quote(name)}, so this excludes nothing"
            yield ignored(source, route, message, did_you_mean(name, meant))


def check_routine(source: ContributionSource) -> Iterator[Diagnostic]:
    message = "Seraph lists scheduled routines, but never reads or runs them"
    hint = "to run something on a schedule, have the user ask the assistant for a scheduled job"
    yield Diagnostic(rules.INERT_ROUTINE, Place(source.path, 0, 0), message, hint)
