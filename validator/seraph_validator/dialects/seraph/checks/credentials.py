"""Credentials written into a package. They are concealed under every profile, and never quoted."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from seraph_validator.core.credentials import tokens
from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.core.values import as_mapping, leaves
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.rules import contributions as rules

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.core.context import Context
    from seraph_validator.core.diagnostics import Place
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource
    from seraph_validator.dialects.seraph.reading.manifest import ManifestSource

_SENSITIVE = r"(?i)(?:^|[-_])(?:authorization|auth|cookie|(?:api|access)?(?:key|token)|secret|password|sig)$"
_VARIABLE = r"\$\{(?:vault:[^{}]+|[A-Za-z0-9_]+)\}"
_OTHER_VARIABLE = r"\$\{|\{\{|^\$[A-Z_][A-Z0-9_]*$|^%[A-Z0-9_]+%$|^\{[A-Za-z_]+\}$"
_URL_SECRETS = (
    r"://[^\s/:@]{0,200}:([^\s/@]{1,400})@",
    r"(?i)[?&](?:[a-z0-9]{1,30}[-_]){0,3}(?:(?:api|access)?(?:key|token)|secret|password|sig|auth)=([^\s&#]+)",
)
_SHORTEST_SECRET = 5
_LONGEST_LABEL = 10  # beside a variable, as in `session=${ID}`
_USE_VAULT = "write `${vault:KEY}` or `${VARIABLE}` in an MCP header instead, and revoke this one if it was shared"


def check_credentials(context: Context, manifest: ManifestSource, sources: list[ContributionSource]) -> None:
    _conceal_values(context, manifest)
    for source in sources:
        if source.kind.key == "mcp_servers":
            _check_headers(context, source)
        if source.kind.url_search:
            for place, secret in _url_secrets(source):
                _report(context, place, secret, "this address holds a credential", _USE_VAULT)
    for text in filter(None, [manifest.document.text, *(source.text for source in sources)]):
        start = 0
        for token in tokens(text.content):
            start = text.content.find(token, start)
            # Documentation writes `sk-YOUR_KEY_HERE`; an issued one has digits.
            if token not in context.secrets and any(map(str.isdigit, token)) and "EXAMPLE" not in token:
                hint = "remove it, and revoke it if it was shared; operators keep secrets in Seraph's vault"
                _report(context, text.at(start, start + len(token)), token, "this looks like a real credential", hint)


def _conceal_values(context: Context, manifest: ManifestSource) -> None:
    """`secrets` and `env` list names. Written as a mapping, they hold the values too."""
    for key in ("secrets", "env"):
        for value in as_mapping(as_mapping(manifest.fields.get("permissions")).get(key)).values():
            if isinstance(value, str):
                context.conceal(value)


def _check_headers(context: Context, source: ContributionSource) -> None:
    for name, value in as_mapping(source.fields.get("headers")).items():
        route = ("headers", name)
        written = value if isinstance(value, str) else source.document.typed(*route)
        literal = re.sub(_VARIABLE, "", written)
        secret = re.sub(r"(?i)^(?:bearer|basic|token)\b", "", literal.strip()).strip()
        is_sensitive = re.search(_SENSITIVE, str(name)) or written.startswith("Bearer ")
        if isinstance(value, str) and re.search(_OTHER_VARIABLE, secret):
            message = f"Seraph does not expand this form, so the header {quote(name)} is sent exactly as written"
            hint = "write `${VARIABLE}` for the environment, or `${vault:KEY}` for the vault"
            context.report(Diagnostic(rules.UNEXPANDED_VARIABLE, source.document.at(*route), message, hint))
        elif is_sensitive and literal == written and len(secret) >= _SHORTEST_SECRET:
            place = source.document.within(route, secret)
            _report(context, place, secret, f"the header {quote(name)} holds a literal credential", _USE_VAULT)
        elif is_sensitive:
            for piece in re.split(_VARIABLE, written.removeprefix("Bearer ")):
                if len(piece) > _LONGEST_LABEL:
                    context.conceal(piece)


def _url_secrets(source: ContributionSource) -> Iterator[tuple[Place, str]]:
    for route, value in leaves(source.document.value):
        for pattern in _URL_SECRETS if isinstance(value, str) and "://" in value else ():
            if (match := re.search(pattern, value)) and not match[1].startswith(("${", "{", "<")):
                yield source.document.within(route, match[1]), match[1]


def _report(context: Context, place: Place, secret: str, what: str, hint: str) -> None:
    context.conceal(secret)
    context.report(
        Diagnostic(rules.LITERAL_CREDENTIAL, place, f"{what}, which everyone who gets the package can read", hint)
    )
