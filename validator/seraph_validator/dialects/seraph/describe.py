"""A Seraph package as a reviewer sees it."""

import re
from collections.abc import Iterator

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files
from seraph_validator.core.values import Fields, as_mapping, as_text, leaves, mappings_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.description import (
    SET_UP_AGAIN,
    Cause,
    Description,
    Part,
    Right,
    Setting,
    address_right,
    compare_permissions,
    content_digest,
    secret_use,
)
from seraph_validator.dialects.ratings import Cost
from seraph_validator.dialects.seraph.model import digests
from seraph_validator.dialects.seraph.model.package import Contribution, SeraphPackage
from seraph_validator.dialects.seraph.model.permissions import Permissions, password_fields
from seraph_validator.dialects.seraph.reading.contribution import leaves_package
from seraph_validator.dialects.seraph.releases.contribution_types import ContributionType

_ONLY_READ_BY_PEOPLE = r"^(description|summary|label|placeholder|homepage|auth_hint|(help|docs?|documentation)(_url)?)$"
_KIND_OF_LIST = {
    "tools": "tool",
    "execution_boundaries": "boundary",
    "secrets": "secret",
    "env": "env",
    "data_access": "data_access",
    "mutation_rights": "mutation_right",
    "audit_events": "audit_event",
}


def describe(package: SeraphPackage, files: Files) -> Description:
    manifest = package.manifest
    causes = (cause for each in package.contributions for cause in _causes(package.release.types[each.type], each))
    paths = digests.digested_files(files)
    whole, governance = digests.package_and_governance_digests(files, paths, package)
    return Description(
        dialect="seraph",
        id=manifest.id,
        version=manifest.version,
        name=manifest.display_name,
        trust=manifest.trust,
        parts=parts(package, files),
        permissions=compare_permissions(_declared(manifest.permissions), causes, ("tool", "boundary", "network")),
        required_config=tuple(setting for each in package.contributions for setting in _required_config(each)),
        needs_approval=bool(package.lifecycle_boundaries),
        approval_reasons=package.lifecycle_boundaries,
        digests={
            "package": whole,
            "governance": governance,
            "permission_fingerprint": digests.permission_fingerprint(manifest.permissions),
        },
        signature=manifest.signature and digests.signature_status(manifest.signature, governance),
        overrides_bundled=manifest.id in package.release.core_packages,
        # Seraph's digest does not mark where a file ends.
        content=content_digest(whole, [(name, files.size(name)) for name in paths]),
    )


def parts(package: SeraphPackage, files: Files) -> tuple[Part, ...]:
    return tuple(_part(package.release.types[each.type], each, files) for each in package.contributions)


def _part(row: ContributionType, contribution: Contribution, files: Files) -> Part:
    name, fields = contribution.name, as_mapping(contribution.fields)
    cost = row.prompt_cost(name, fields, contribution.body)
    if not fields.get("enabled", True):
        cost = Cost(0, sum(cost))
    renaming = (row.after_renaming or SET_UP_AGAIN) if row.is_connector else ""
    return Part(row.key, name, contribution.path, contribution.risk, cost, _content(contribution, files), renaming)


def _content(contribution: Contribution, files: Files) -> str:
    if fields := as_mapping(contribution.fields):
        return content_digest({key: value for key, value in fields.items() if key != "name"}, contribution.body)
    try:
        return "" if leaves_package(files, contribution.path) else content_digest(files.read(contribution.path))
    except ReadError:
        return ""


def _declared(permissions: Permissions) -> Iterator[Right]:
    for key, kind in _KIND_OF_LIST.items():
        yield from (Right(kind, name) for name in getattr(permissions, key))
    if permissions.network:
        yield Right("network")


def _causes(row: ContributionType, contribution: Contribution) -> Iterator[Cause]:
    label, place = row.label, quote(contribution.path, 200)
    # One reason for the network is enough.
    network = next((need for need in contribution.needs if need.kind == "network"), None)
    for need in (need for need in contribution.needs if need.kind != "network" or need is network):
        right = Right(need.kind, "" if need.kind == "network" else need.name)
        yield Cause(right, "needed", f"the {label} {place}" if need.is_whole_file else f"{need.cause} in {place}")
    yield from (Cause(right, "implied", f"the {label} {place}") for right in _undeclarable(row, contribution))


def _undeclarable(row: ContributionType, contribution: Contribution) -> Iterator[Right]:
    """What Seraph allows a contribution whether or not the manifest says so."""
    fields = as_mapping(contribution.fields)
    if row.implied_boundary:
        yield Right("boundary", row.implied_boundary)
    secrets = [Right("secret", key) for _, key in password_fields(fields) if row.schema]
    if row.is_connector:
        for _, value in leaves([fields.get("headers"), fields.get("url")] if row.is_server else None):
            references = re.findall(r"\$\{(vault:)?([^{}]+)\}", as_text(value))
            secrets += [Right("secret" if vault else "env", name) for vault, name in references]
        addresses = [address_right(url) for url in _addresses(row, fields)]
        yield from addresses
        yield from (secret_use(secret.name, address) for secret in secrets for address in addresses)
    yield from secrets
    yield from _secrets_of_steps(fields)


def _addresses(row: ContributionType, fields: Fields) -> Iterator[str]:
    """A server's `url`, whatever it is, and every value that a connector could connect to."""
    for route, value in leaves(fields):
        text, key = as_text(value), str(route[-1]).lower()
        is_address = re.match(r"(?i)(https?|wss?)://", text) and not re.search(_ONLY_READ_BY_PEOPLE, key)
        if text and (is_address or (row.is_server and route == ("url",))):
            yield text


def _secrets_of_steps(fields: Fields) -> Iterator[Right]:
    """The vault's entries that a workflow asks for, and where it says that they go."""
    for _, step in mappings_at(fields, "steps"):
        arguments = as_mapping(step.get("arguments"))
        if as_text(step.get("tool")).startswith("get_secret") and (key := as_text(arguments.get("key"))):
            yield Right("secret", key)
            if url := as_text(arguments.get("destination_url")):
                yield secret_use(key, address_right(url))


def _required_config(contribution: Contribution) -> Iterator[Setting]:
    fields = as_mapping(contribution.fields)
    config = {as_text(field.get("key")): field.get("required") for _, field in mappings_at(fields, "config_fields")}
    config |= {need.setting: True for need in contribution.needs if need.setting}
    return (Setting(contribution.name, key) for key, required in config.items() if key and required is not False)
