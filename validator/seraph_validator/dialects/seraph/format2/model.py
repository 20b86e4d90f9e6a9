"""A format 2 package as values, and Seraph's two digests of it."""

import hashlib
import json
from typing import Any, NamedTuple

import yaml

from seraph_validator.core.files import Files, walk
from seraph_validator.core.values import Fields, as_mapping, as_names, as_text, mappings_at
from seraph_validator.dialects.description import digest_of
from seraph_validator.dialects.seraph.releases import FORMAT_2_FOLDERS

PRIORITIES = {
    "screenshot_background": ("screenshot", "background"),
    "reports_research_memory": ("normal", "report", "research", "memory"),
    "accepted_scheduled_goal": ("high", "scheduled", "scheduled_goal"),
    "approved_operator": ("operator",),
    "interactive_chat": ("interactive", "chat", "onboarding"),
}
"""From the lowest, each with its other names."""
DESCRIPTOR = "adapters/adapter.json"
PROGRAM = "adapter.py"
_HOOKS = ("activate", "pause", "update", "revoke", "uninstall")


class Pack(NamedTuple):
    manifest: dict[str, Any]
    """Trimmed and with every default, as Seraph's report shows it."""
    manifest_path: str
    fields: Fields
    """The manifest as it was parsed."""
    steps: tuple[tuple[str, str], ...] = ()
    """The path and the tool of each workflow step."""
    has_digest: bool = False
    """Seraph gives none to a folder with a file that it forbids."""

    @property
    def is_adapter(self) -> bool:
        return bool(self.manifest["contributes"]["adapters"])

    @property
    def paths(self) -> list[str]:
        return [path for key in FORMAT_2_FOLDERS for path in self.manifest["contributes"][key]]

    @property
    def signed_digest(self) -> str | None:
        signature = self.manifest["signature"]
        return signature["digest"] if signature["state"] == "integrity-checked" else None


def normalise_manifest(fields: Fields) -> dict[str, Any]:
    """Malformed texts and lists come out empty, so that the sound parts can still be judged."""
    sections = ("publisher", "signature", "contributes", "authority", "resources", "data_policy", "lifecycle")
    publisher, signature, contributes, authority, resources, policy, lifecycle = (
        as_mapping(fields.get(key)) for key in sections
    )
    identifier, name = as_text(fields.get("id")), fields.get("display_name")
    return {
        "schema_version": 2,
        "id": identifier,
        "version": as_text(fields.get("version")),
        "kind": "capability-pack",
        "publisher": {
            "name": as_text(publisher.get("name")),
            "provenance": as_text(publisher.get("provenance", "local-reviewed")),
        },
        "signature": {
            "state": as_text(signature.get("state", "unsigned-local")),
            "signer": as_text(signature.get("signer")) or None,
            "algorithm": as_text(signature.get("algorithm")) or None,
            "digest": as_text(signature.get("digest")).lower() or None,
        },
        "compatibility": {"seraph": as_text(as_mapping(fields.get("compatibility")).get("seraph"))},
        "dependencies": [normalise_dependency(each) for _, each in mappings_at(fields, "dependencies")],
        "contributes": {key: _names(contributes.get(key)) for key in ("capabilities", *FORMAT_2_FOLDERS)},
        "authority": {
            "tools": _names(authority.get("tools")),
            "filesystem": _names(authority.get("filesystem")),
            "network": authority.get("network") is True,
            "secrets": _names(authority.get("secrets")),
            "approval": as_text(authority.get("approval", "on_authority_expansion")),
        },
        "resources": {
            "inference_priority": _priority(resources.get("inference_priority")),
            "max_inference_cost_microusd": resources.get("max_inference_cost_microusd"),
            "max_runtime_seconds": resources.get("max_runtime_seconds", 300),
            "max_artifact_bytes": resources.get("max_artifact_bytes", 10_485_760),
        },
        "data_policy": {"classes": _names(policy.get("classes", ["public"])), "egress": _names(policy.get("egress"))},
        "policy_overlays": _names(fields.get("policy_overlays")),
        "lifecycle": {
            "hooks": lifecycle.get("hooks", dict.fromkeys(_HOOKS, "required")),
            "artifact_migration": lifecycle.get("artifact_migration", "preserve"),
            "revoke_running_jobs": lifecycle.get("revoke_running_jobs", "cancel_at_safe_checkpoint"),
        },
        "display_name": name if isinstance(name, str) else identifier,
        "summary": fields.get("summary"),
        "description": fields.get("description"),
    }


def normalise_dependency(fields: Fields) -> dict[str, str]:
    identifier, digest = as_text(fields.get("id")), as_text(fields.get("digest")).lower()
    return {"id": identifier, "version": as_text(fields.get("version", "*")), "digest": digest}


def regular_files(files: Files) -> list[str]:
    return [name for name, kind in walk(files) if kind == "file"]


def content_digest(files: Files, manifest_path: str, fields: Fields) -> str:
    """What a signature and a dependency hold. It ignores the manifest's layout, and the signature itself."""
    unsigned = {key: value for key, value in fields.items() if key != "signature"}
    return digest_of(files, regular_files(files), instead={manifest_path: yaml.safe_dump(unsigned).encode()})


def authority_digest(pack: Pack) -> str:
    granted = [pack.manifest["authority"], pack.manifest["data_policy"]]
    return hashlib.sha256(json.dumps(granted, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _names(value: object) -> list[str]:
    return list(as_names(value))


def _priority(value: object) -> str:
    name = as_text(value).lower().replace("-", "_")
    return next((stored for stored, others in PRIORITIES.items() if name in others), name)
