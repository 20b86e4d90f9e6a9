"""Credentials written into a package. They are concealed under every profile, and never quoted."""

import re
from collections.abc import Iterator

from seraph_validator.core.context import Context
from seraph_validator.core.credential_search import check_shipped_files, file_names
from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.values import as_mapping, leaves, mappings_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.reading.source import ContributionSource, ManifestSource, PackageSource
from seraph_validator.dialects.seraph.rules import contributions as rules

_VARIABLE = r"\$\{(?:vault:[^{}]+|[A-Za-z0-9_]+)\}"
_OTHER_VARIABLE = r"\$\{|\{\{|^\$[A-Z_][A-Z0-9_]*$|^%[A-Z0-9_]+%$|^\{[A-Za-z_]+\}$"
_USE_VAULT = "write `${vault:KEY}` or `${VARIABLE}` in an MCP header instead, and revoke this one if it was shared"


def check_credentials(package: PackageSource) -> Iterator[Diagnostic]:
    context, _, manifest, sources = package
    _conceal_values(context, manifest)
    for source in sources:
        if source.type.is_server:
            yield from _check_headers(context, source)
        if source.type.is_tool:
            yield from _check_secret_arguments(context, source)
        if source.type.url_search:
            for place, secret in _url_secrets(source):
                yield _exposed(context, place, secret, "this address holds a credential")


def check_files(package: PackageSource) -> Iterator[Diagnostic]:
    """Installing copies the whole folder, hidden files included."""
    hint = "remove it, and revoke it if it was shared; operators keep secrets in Seraph's vault"
    return check_shipped_files(package.context, file_names(package.context), rules.LITERAL_CREDENTIAL, hint)


def _conceal_values(context: Context, manifest: ManifestSource) -> None:
    """`secrets` and `env` list names. Written as a mapping, they hold the values too."""
    for key in ("secrets", "env"):
        for value in as_mapping(as_mapping(manifest.fields.get("permissions")).get(key)).values():
            if isinstance(value, str):
                context.conceal(value)


def _check_headers(context: Context, source: ContributionSource) -> Iterator[Diagnostic]:
    from seraph_validator.core.credentials import Confidence, auth_scheme, in_header, is_secret_name

    for name, value in as_mapping(source.fields.get("headers")).items():
        route = ("headers", name)
        written = value if isinstance(value, str) else source.document.typed(*route)
        literal = re.sub(_VARIABLE, "", written).strip()
        literal = literal.removeprefix(auth_scheme(literal))
        if isinstance(value, str) and re.search(_OTHER_VARIABLE, literal):
            message = f"Seraph does not expand this form, so the header {quote(name)} is sent exactly as written"
            hint = "write `${VARIABLE}` for the environment, or `${vault:KEY}` for the vault"
            yield Diagnostic(rules.UNEXPANDED_VARIABLE, source.document.at(*route), message, hint)
            continue
        for found in in_header(str(name), written):
            if found.confidence is Confidence.CERTAIN:
                what = f"the header {quote(name)} holds a literal credential"
                yield _exposed(context, source.document.within(route, found.value), found.value, what)
            elif found.confidence is Confidence.LIKELY and is_secret_name(str(name)):
                context.conceal(found.value)


def _check_secret_arguments(context: Context, source: ContributionSource) -> Iterator[Diagnostic]:
    for route, step in mappings_at(source.fields, "steps"):
        parameters = source.release.tool(str(step.get("tool"))).parameters or {}
        for key, value in as_mapping(step.get("arguments")).items():
            if key in parameters and parameters[key].is_secret and isinstance(value, str):
                from seraph_validator.core.credentials import Confidence, in_named_value

                found = in_named_value("secret", value.strip())
                if secret := next((each.value for each in found if each.confidence is Confidence.CERTAIN), None):
                    place = source.document.within((*route, "arguments", key), secret)
                    exposed = _exposed(context, place, secret, "this step stores a literal credential")
                    yield exposed._replace(hint="make it an input, and revoke this one if it was shared")


def _url_secrets(source: ContributionSource) -> Iterator[tuple[Place, str]]:
    for route, value in leaves(source.document.value):
        if isinstance(value, str) and "://" in value:
            from seraph_validator.core.credentials import Confidence, in_address

            found = in_address(value)
            if secret := next((each.value for each in found if each.confidence is Confidence.CERTAIN), None):
                yield source.document.within(route, secret), secret


def _exposed(context: Context, place: Place, secret: str, what: str) -> Diagnostic:
    context.conceal(secret)
    message = f"{what}, which everyone who gets the package can read"
    return Diagnostic(rules.LITERAL_CREDENTIAL, place, message, _USE_VAULT)
