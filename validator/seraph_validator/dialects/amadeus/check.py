"""The order in which an Amadeus package is judged. Rules for what a package does not have are never imported."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.parsing.text import decode_for_display
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.declarations import check_declarations
from seraph_validator.dialects.amadeus.model.layout import Layout
from seraph_validator.dialects.amadeus.model.manifest import Manifest, read_manifest
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage
from seraph_validator.dialects.amadeus.model.protocol import MAX_MANIFEST_BYTES
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.base import PackageLocation, Summary, TreePackage

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.core.context import Context
    from seraph_validator.dialects.amadeus.checks.skills import Skill
    from seraph_validator.options import Options


class Facts(NamedTuple):
    id_place: Place
    skills: list[Skill]


def check_package(location: PackageLocation, context: Context) -> tuple[Summary, AmadeusPackage | None]:
    layout: Layout = location.detail
    if layout.is_archive:
        from seraph_validator.dialects.amadeus.checks.forms import open_archive

        layout = open_archive(context, layout.form)
        if not layout.manifest:
            return Summary(), None
    manifest = None
    try:
        manifest = read_manifest(context, layout)
        skills = _run_checks(manifest) if manifest else []
    finally:
        _conceal_secrets(context, layout, manifest)
    if manifest is None:
        return Summary(manifest=layout.manifest), None
    name = manifest.get("display_name")
    name = name.get("en") or next(iter(name.values()), None) if isinstance(name, dict) else name
    facts = Facts(manifest.at("id"), skills)
    package = AmadeusPackage(layout, manifest.document.value, context.files) if manifest.fits_schema else None
    return Summary(manifest.get("id"), manifest.get("version"), name, layout.manifest, facts), package


def _run_checks(manifest: Manifest) -> list[Skill]:
    context = manifest.context
    if not context.options.reference:
        _check_meaning(manifest)
        skills = _check_files(manifest)
        _check_form(manifest)
        return skills
    # The reference validator stops after the first stage that finds anything, and follows paths only from a folder.
    if not context.diagnostics:
        _check_meaning(manifest)
    if not context.diagnostics and manifest.layout.form == "folder":
        _check_files(manifest)
    return []


def _check_meaning(manifest: Manifest) -> None:
    kinds = manifest.get("contributes", default={})
    check_declarations(manifest)
    if manifest.get("config"):
        from seraph_validator.dialects.amadeus.checks.config import check_settings

        check_settings(manifest)
    if "mcp_server" in kinds:
        from seraph_validator.dialects.amadeus.checks.servers import check_servers

        check_servers(manifest)
    if "mcp_server" in kinds or manifest.get("config"):
        from seraph_validator.dialects.amadeus.checks.credentials import check_credentials

        check_credentials(manifest)
    if "theme" in kinds:
        from seraph_validator.dialects.amadeus.checks.themes import check_themes

        check_themes(manifest)
    if "theme" in kinds or manifest.get("icon"):
        from seraph_validator.dialects.amadeus.checks.images import check_picture_names

        check_picture_names(manifest)


def _check_files(manifest: Manifest) -> list[Skill]:
    kinds = manifest.get("contributes", default={})
    if "mcp_server" in kinds:
        from seraph_validator.dialects.amadeus.checks.servers import check_server_files

        check_server_files(manifest)
    if "theme" in kinds or manifest.get("icon"):
        from seraph_validator.dialects.amadeus.checks.images import check_pictures

        check_pictures(manifest)
    if "skill" in kinds:
        from seraph_validator.dialects.amadeus.checks.skills import check_skills

        return check_skills(manifest)
    return []


def _check_form(manifest: Manifest) -> None:
    is_plain = manifest.layout.form in ("manifest", "folder") and manifest.context.options.profile == "runtime"
    if manifest.runtime("entry") or not is_plain:
        from seraph_validator.dialects.amadeus.checks.forms import check_form

        check_form(manifest)


def _conceal_secrets(context: Context, layout: Layout, manifest: Manifest | None) -> None:
    try:
        text = context.texts.get(layout.manifest)
        text = text or decode_for_display(layout.manifest, context.files.read(layout.manifest, MAX_MANIFEST_BYTES))
    except ReadError:
        return
    if context.diagnostics or '"mcp_server"' in text.content or '"default"' in text.content:
        from seraph_validator.dialects.amadeus.checks.credentials import possible_secrets

        # An argument is often a part of the package's own name, which every report must be able to show.
        public = str([manifest.get(key) for key in ("id", "version", "display_name")]) if manifest else ""
        for secret in possible_secrets(text.content, parses=manifest is not None):
            if secret not in public:
                context.conceal(secret)


def relate(packages: Sequence[TreePackage], options: Options) -> None:
    """Several versions or forms of one package may lie side by side; only different packages can clash."""
    if options.reference:
        return
    first_copy: dict[tuple[str, str | None], TreePackage] = {}
    first_owner: dict[str, TreePackage] = {}
    for package in sorted(packages, key=lambda package: not package.installed):
        identifier, facts = package.summary.id, package.summary.facts
        if not identifier:
            continue
        if not package.installed and not package.location.is_archive:
            original = first_copy.setdefault((identifier, package.summary.version), package)
            if original is not package:
                message = f"the package at {quote(original.location.root, 200)} has the same id and version"
                hint = "give each package its own id: a Host installs one package under each"
                package.context.report(Diagnostic(rules.SAME_PACKAGE_ID, facts.id_place, message, hint))
        for skill in facts.skills:
            owner = first_owner.setdefault(skill.name, package).summary.id
            if owner != identifier:
                message = f"the package {quote(owner)} also has a skill named {quote(skill.name)}"
                hint = "rename one of them: bound to the same Agent, both packages lose their skills"
                package.context.report(
                    Diagnostic(rules.SKILL_NAME_CLASH, skill.place, message, hint, severity="warning")
                )
