"""A Seraph package as a reviewer sees it."""

import re
from collections.abc import Iterator

from seraph_validator.core.addresses import http_host
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files
from seraph_validator.core.values import as_mapping, as_text, mappings_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.description import (
    SET_UP_AGAIN,
    Cause,
    Description,
    Part,
    Right,
    Setting,
    compare_permissions,
    content_digest,
)
from seraph_validator.dialects.ratings import Cost
from seraph_validator.dialects.seraph.model import digests
from seraph_validator.dialects.seraph.model.package import Contribution, SeraphPackage
from seraph_validator.dialects.seraph.model.permissions import Permissions, password_fields
from seraph_validator.dialects.seraph.reading.contribution import leaves_package
from seraph_validator.dialects.seraph.releases.contribution_types import ContributionType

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
    governance = digests.governance_digest(files, package)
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
            "package": digests.package_digest(files),
            "governance": governance,
            "permission_fingerprint": digests.permission_fingerprint(manifest.permissions),
        },
        signature=manifest.signature and digests.signature_status(manifest.signature, governance),
        overrides_bundled=manifest.id in package.release.core_packages,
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
    if row.schema:
        yield from (Right("secret", key) for _, key in password_fields(fields))
    if row.is_server:
        if host := http_host(as_text(fields.get("url"))):
            yield Right("address", host)
        for value in as_mapping(fields.get("headers")).values():
            for vault, name in re.findall(r"\$\{(vault:)?([^{}]+)\}", as_text(value)):
                yield Right("secret" if vault else "env", name)


def _required_config(contribution: Contribution) -> Iterator[Setting]:
    fields = as_mapping(contribution.fields)
    config = {as_text(field.get("key")): field.get("required") for _, field in mappings_at(fields, "config_fields")}
    config |= {need.setting: True for need in contribution.needs if need.setting}
    return (Setting(contribution.name, key) for key, required in config.items() if key and required is not False)
