"""The order in which an Amadeus package is judged. Rules for what a package does not have are never imported."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.amadeus.declarations import check_declarations
from seraph_validator.amadeus.discovery import find
from seraph_validator.amadeus.layout import Layout
from seraph_validator.amadeus.manifest import Manifest, read_manifest
from seraph_validator.amadeus.protocol import MAX_MANIFEST_BYTES
from seraph_validator.engine.dialect import Candidate, Peer, Summary
from seraph_validator.engine.problems import Fault, Place
from seraph_validator.engine.text import decode_for_display
from seraph_validator.engine.wording import quote
from seraph_validator.rules import amadeus as rules

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.amadeus.skills import Skill
    from seraph_validator.engine.check import Check
    from seraph_validator.options import Options

__all__ = ["check", "find", "relate"]


class Facts(NamedTuple):
    id_place: Place
    skills: list[Skill]


def check(candidate: Candidate, check: Check) -> Summary:
    layout: Layout = candidate.context
    if layout.is_archive:
        from seraph_validator.amadeus.forms import open_archive

        layout = open_archive(check, layout.form)
        if not layout.manifest:
            return Summary()
    manifest = None
    try:
        manifest = read_manifest(check, layout)
        skills = _check_package(manifest) if manifest else []
    finally:
        _conceal_secrets(check, layout, manifest)
    if manifest is None:
        return Summary(manifest=layout.manifest)
    name = manifest.get("display_name")
    name = name.get("en") or next(iter(name.values()), None) if isinstance(name, dict) else name
    return Summary(manifest.get("id"), manifest.get("version"), name, layout.manifest, Facts(manifest.at("id"), skills))


def _check_package(manifest: Manifest) -> list[Skill]:
    check = manifest.check
    if not check.options.reference:
        _check_meaning(manifest)
        skills = _check_files(manifest)
        _check_form(manifest)
        return skills
    # The reference validator stops after the first stage that finds anything, and follows paths only from a folder.
    if not check.entries:
        _check_meaning(manifest)
    if not check.entries and manifest.layout.form == "folder":
        _check_files(manifest)
    return []


def _check_meaning(manifest: Manifest) -> None:
    kinds = manifest.get("contributes", default={})
    check_declarations(manifest)
    if manifest.get("config"):
        from seraph_validator.amadeus.settings import check_settings

        check_settings(manifest)
    if "mcp_server" in kinds:
        from seraph_validator.amadeus.servers import check_servers

        check_servers(manifest)
    if "mcp_server" in kinds or manifest.get("config"):
        from seraph_validator.amadeus.credentials import check_credentials

        check_credentials(manifest)
    if "theme" in kinds:
        from seraph_validator.amadeus.themes import check_themes

        check_themes(manifest)
    if "theme" in kinds or manifest.get("icon"):
        from seraph_validator.amadeus.pictures import check_picture_names

        check_picture_names(manifest)


def _check_files(manifest: Manifest) -> list[Skill]:
    kinds = manifest.get("contributes", default={})
    if "mcp_server" in kinds:
        from seraph_validator.amadeus.servers import check_server_files

        check_server_files(manifest)
    if "theme" in kinds or manifest.get("icon"):
        from seraph_validator.amadeus.pictures import check_pictures

        check_pictures(manifest)
    if "skill" in kinds:
        from seraph_validator.amadeus.skills import check_skills

        return check_skills(manifest)
    return []


def _check_form(manifest: Manifest) -> None:
    is_plain = manifest.layout.form in ("manifest", "folder") and manifest.check.options.profile == "runtime"
    if manifest.runtime("entry") or not is_plain:
        from seraph_validator.amadeus.forms import check_form

        check_form(manifest)


def _conceal_secrets(check: Check, layout: Layout, manifest: Manifest | None) -> None:
    try:
        text = check.texts.get(layout.manifest)
        text = text or decode_for_display(layout.manifest, check.files.read(layout.manifest, MAX_MANIFEST_BYTES))
    except Fault:
        return
    if check.entries or '"mcp_server"' in text.content or '"default"' in text.content:
        from seraph_validator.amadeus.credentials import possible_secrets

        # An argument is often a part of the package's own name, which every report must be able to show.
        public = str([manifest.get(key) for key in ("id", "version", "display_name")]) if manifest else ""
        for secret in possible_secrets(text.content, parses=manifest is not None):
            if secret not in public:
                check.conceal(secret)


def relate(peers: Sequence[Peer], options: Options) -> None:
    """Several versions or forms of one package may lie side by side; only different packages can clash."""
    if options.reference:
        return
    first_copy: dict[tuple[str, str | None], Peer] = {}
    first_owner: dict[str, Peer] = {}
    for peer in sorted(peers, key=lambda peer: not peer.installed):
        identifier, facts = peer.summary.id, peer.summary.facts
        if not identifier:
            continue
        if not peer.installed and not peer.candidate.context.is_archive:
            original = first_copy.setdefault((identifier, peer.summary.version), peer)
            if original is not peer:
                message = f"the package at {quote(original.candidate.root, 200)} has the same id and version"
                hint = "give each package its own id: a Host installs one package under each"
                peer.check.report(rules.SAME_PACKAGE_ID, facts.id_place, message, hint)
        for skill in facts.skills:
            owner = first_owner.setdefault(skill.name, peer).summary.id
            if owner != identifier:
                message = f"the package {quote(owner)} also has a skill named {quote(skill.name)}"
                hint = "rename one of them: bound to the same Agent, both packages lose their skills"
                peer.check.report(rules.SKILL_NAME_CLASH, skill.place, message, hint, severity="warning")
