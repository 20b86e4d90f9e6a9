"""How extensions and their parts look on the wire."""

from copy import deepcopy
from dataclasses import asdict
from typing import Any

from seraph_conformance.seraph_host.reference import config, connectors
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.judge import HOST_VERSION
from seraph_conformance.seraph_host.reference.package import CONNECTORS, SWITCHABLE, Package, Part


def package(subject: Package) -> dict[str, Any]:
    """What a candidate and an installed package have in common."""
    manifest = subject.manifest
    return {
        "version": subject.version,
        "display_name": manifest.display_name if manifest else "",
        "kind": manifest.kind if manifest else "",
        "package_digest": subject.digest,
        "compatibility": {
            "current_version": HOST_VERSION,
            "compatible": all(error.phase != "compatibility" for error in subject.load_errors),
        },
        "approval_profile": {
            "requires_lifecycle_approval": bool(subject.approval_boundaries),
            "lifecycle_boundaries": subject.approval_boundaries,
            "risk_level": subject.risk,
        },
        "load_errors": [asdict(error) for error in subject.load_errors],
    }


def extension(session: Session, subject: Extension) -> dict[str, Any]:
    switches = [subject.is_on(each) for each in subject.switchable]
    shown = deepcopy(subject.state.config)
    config.hide_secrets(subject.package, shown, {})  # An edit on disk may have made a field secret.
    return {
        "id": subject.id,
        **package(subject.package),
        "trust": trust(subject),
        "location": subject.location,
        "root_path": str(subject.root),
        "manifest_path": str(subject.root / subject.package.manifest_name),
        "removable": subject.location == "workspace",
        "status": subject.status,
        "enabled": all(switches) if switches else None,
        "config": shown,
        "contributions": [part(session, subject, each) for each in subject.package.parts],
        "issues": [asdict(issue) for issue in subject.package.issues],
    }


def trust(subject: Extension) -> str:
    """`bundled` is a fact about where a package lives, which no manifest can claim."""
    if subject.location == "bundled":
        return "bundled"
    manifest = subject.package.manifest
    return "verified" if manifest and manifest.trust == "verified" and not subject.package.faults else "local"


def part(session: Session, owner: Extension, subject: Part) -> dict[str, Any]:
    view: dict[str, Any] = {"type": subject.type, "reference": subject.reference}
    if subject.type in CONNECTORS:
        view |= connectors.describe(session, owner, subject)
    if subject.type in SWITCHABLE or subject.name:
        view |= {"name": subject.name, "description": subject.text("description")}
    if subject.type in SWITCHABLE:
        view["enabled"] = bool(subject.definition) and owner.is_on(subject)
    return view


def change(owner: Extension, subject: Part) -> dict[str, Any]:
    kind = subject.type.removesuffix("s")
    return {
        "type": kind,
        "name": subject.name,
        "reference": subject.reference,
        "enabled": owner.is_on(subject),
        "ok": True,
    }
