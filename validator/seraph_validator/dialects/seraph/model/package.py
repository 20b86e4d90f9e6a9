"""A Seraph package as values: what it says, with nothing yet said about whether it is sound."""

from typing import Any, NamedTuple

from seraph_validator.core.parsing.document import Document
from seraph_validator.core.values import Fields, as_list, as_mapping, as_names, as_text
from seraph_validator.dialects.ratings import Risk, highest_risk
from seraph_validator.dialects.seraph.model.permissions import Permissions, needed
from seraph_validator.dialects.seraph.releases import Release
from seraph_validator.dialects.seraph.releases.derived import Need

SIGNATURE_ALGORITHM = "seraph-sha256-v1"
_TRUE_WORDS = ("1", "on", "t", "true", "y", "yes")


class Signature(NamedTuple):
    algorithm: str
    key_id: str
    digest: str
    signature: str


class Manifest(NamedTuple):
    """A manifest, trimmed and with its defaults. What is absent or malformed is empty."""

    id: str
    version: str
    display_name: str
    kind: str
    compatibility: str
    publisher: str
    trust: str
    summary: str
    description: str
    permissions: Permissions
    contributes: dict[str, tuple[str, ...]]
    """Normalised paths by type."""
    signature: Signature | None


class Contribution(NamedTuple):
    type: str
    """Its key in `Release.types`."""
    path: str
    name: str
    """What other files call it; empty when it has no name."""
    fields: Any
    """The parsed file, or its front matter; None for plain text and for a file that cannot be read."""
    body: str
    """The text after the front matter, or a prompt pack's whole text."""
    needs: tuple[Need, ...]
    risk: Risk
    loads: bool
    """Whether Seraph can read it. If not, the other fields hold what could be made out."""
    document: Document
    """Where `fields` stand in the file."""


class SeraphPackage(NamedTuple):
    manifest: Manifest
    contributions: tuple[Contribution, ...]
    manifest_path: str
    fields: Fields
    """The manifest as it was parsed."""
    release: Release

    @property
    def needs(self) -> list[Need]:
        return [need for contribution in self.contributions for need in contribution.needs]

    @property
    def risk(self) -> Risk:
        return highest_risk(contribution.risk for contribution in self.contributions)

    @property
    def lifecycle_boundaries(self) -> tuple[str, ...]:
        """The boundaries for which installing or updating waits for approval; empty when it does not.

        Enabling waits too, unless `secret_management` is the only one.
        """
        release, declared = self.release, self.manifest.permissions
        reasons = [name for name in needed(self.needs, "boundary") if name in release.approval_boundaries]
        reasons += filter(None, (release.types[each.type].implied_boundary for each in self.contributions))
        if not reasons:
            of_tools = (name for tool in declared.tools for name in release.tool(tool).boundaries)
            reasons = [
                name for name in (*declared.execution_boundaries, *of_tools) if name in release.approval_boundaries
            ]
        return tuple(dict.fromkeys(reasons))


def normalise_manifest(value: object, release: Release) -> Manifest:
    """The model of a parsed manifest."""
    fields = as_mapping(value)
    return Manifest(
        id=as_text(fields.get("id")),
        version=as_text(fields.get("version")),
        display_name=as_text(fields.get("display_name")),
        kind=as_text(fields.get("kind")),
        compatibility=as_text(as_mapping(fields.get("compatibility")).get("seraph")),
        publisher=as_text(as_mapping(fields.get("publisher")).get("name")),
        trust=as_text(fields.get("trust")),
        summary=as_text(fields.get("summary")),
        description=as_text(fields.get("description")),
        permissions=normalise_permissions(fields.get("permissions")),
        contributes={
            key: tuple(dict.fromkeys(normalise_path(path) for path in as_list(paths) if isinstance(path, str)))
            for key, paths in as_mapping(fields.get("contributes")).items()
            if key in release.types
        },
        signature=_signature(as_mapping(fields.get("governance")).get("signature")),
    )


def normalise_permissions(value: object) -> Permissions:
    fields = as_mapping(value)
    network = fields.get("network")
    lists: dict[str, Any] = {key: as_names(fields.get(key)) for key in Permissions._fields if key != "network"}
    return Permissions(**lists, network=network.lower() in _TRUE_WORDS if isinstance(network, str) else network == 1)


def normalise_path(path: str) -> str:
    """A listed path without `.` parts and repeated or trailing slashes."""
    relative = "/".join(part for part in path.split("/") if part not in ("", "."))
    return f"/{relative}" if path.startswith("/") else relative


def _signature(value: object) -> Signature | None:
    if not isinstance(value, dict):
        return None
    algorithm, key_id, digest, signature = (as_text(value.get(key)) for key in Signature._fields)
    return Signature(algorithm or SIGNATURE_ALGORITHM, key_id, digest.lower(), signature)
