"""Which checks run on an Amadeus package under each profile, in which order. No others are imported."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, cast

from seraph_validator.core.context import Context
from seraph_validator.core.credential_search import check_shipped_files, file_names
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.files import kind as file_kind
from seraph_validator.core.parsing.text import decode_for_display
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks import declarations
from seraph_validator.dialects.amadeus.model.installed import SitePackages
from seraph_validator.dialects.amadeus.model.kinds import KINDS, ContributionKind
from seraph_validator.dialects.amadeus.model.manifest import Manifest, read_manifest
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage, Form, Layout
from seraph_validator.dialects.amadeus.model.protocol import MAX_MANIFEST_BYTES
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.base import PackageLocation, Summary, TreePackage
from seraph_validator.options import Options

if TYPE_CHECKING:
    from seraph_validator.dialects.amadeus.wheels import Distribution
    from seraph_validator.dialects.amadeus.wheels.archive import Archive


class Facts(NamedTuple):
    id_place: Place
    skills: dict[str, Place]


def check_package(location: PackageLocation, context: Context) -> tuple[Summary, AmadeusPackage | None]:
    reference, profile = context.options.reference, context.options.profile
    layout: Layout | None = location.detail
    if layout and layout.is_archive:
        if reference:
            context.report(_archive_as_manifest(location.root))
            return Summary(), None
        layout = _read_archive(context, layout.form)
    if layout is None:
        return Summary(), None
    manifest = None
    try:
        manifest = read_manifest(context, layout, reference=reference)
        if manifest:
            context.report_all(_reference_checks(manifest) if reference else _checks(manifest, profile))
    finally:
        _conceal_secrets(context, layout, manifest)
    if manifest is None:
        return Summary(manifest=layout.manifest), None
    name = manifest.get("display_name")
    name = name.get("en") or next(iter(name.values()), None) if isinstance(name, dict) else name
    facts = Facts(manifest.at("id"), manifest.skills)
    summary = Summary(manifest.get("id"), manifest.get("version"), name, layout.manifest, facts)
    package = AmadeusPackage(
        layout, manifest.document.value, context.files, manifest.markdown, manifest.needs_sdk, manifest.installed
    )
    return summary, package if manifest.fits_schema else None


def _read_archive(context: Context, form: Form) -> Layout | None:
    """Check an archive's members and find its manifest. None if that is no regular file."""
    from seraph_validator.dialects.amadeus.checks.archives import check_members
    from seraph_validator.dialects.amadeus.wheels.archive import layout_of

    archive = cast("Archive", context.files)
    context.report_all(check_members(archive, is_wheel=form == "wheel"))
    layout = layout_of(archive, form)
    return layout if archive.member(layout.manifest).kind == "file" else None


def _archive_as_manifest(path: str) -> Diagnostic:
    from seraph_validator.dialects.amadeus.rules.archives import ARCHIVE_LAYOUT

    is_large = os.path.isfile(path) and os.path.getsize(path) > MAX_MANIFEST_BYTES
    message = "the Amadeus reference validator cannot open archives, and reads this one as a manifest"
    code = "P1.manifest_too_large" if is_large else "P1.invalid_json"
    return Diagnostic(ARCHIVE_LAYOUT, Place(""), message, "check it without `--profile reference`", upstream=code)


def _reference_checks(manifest: Manifest) -> Iterator[Diagnostic]:
    """The reference validator stops after the first stage that finds anything, and follows paths only from a folder."""
    if not manifest.fits_schema:
        return
    found = [*declarations.check_declarations(manifest), *_check_config(manifest, reference=True)]
    found += _check_kinds(manifest, lambda kind: kind.reference_checks, "images.check_image_names")
    yield from found
    if manifest.layout.form == "folder" and not any(diagnostic.upstream for diagnostic in found):
        yield from _check_kinds(manifest, lambda kind: kind.reference_file_checks, "images.check_image_files")


def _checks(manifest: Manifest, profile: str) -> Iterator[Diagnostic]:
    for_catalog = profile == "amadeus-catalog"
    for_host = for_catalog or profile == "amadeus-host"
    distribution = _read_distribution(manifest)
    yield from declarations.check_declarations(manifest)
    yield from declarations.check_version_ranges(manifest, for_host=for_host)
    if not for_catalog:  # whose policy refuses such a version outright
        yield from declarations.check_prerelease(manifest)
    yield from declarations.check_licence(manifest)
    yield from _check_config(manifest, reference=False, for_host=for_host)
    yield from _check_kinds(manifest, lambda kind: kind.checks, "images.check_image_names", "images.check_image_files")
    if distribution:
        yield from _check_wheel(manifest, distribution, for_host=for_host, for_catalog=for_catalog)
    if for_host or manifest.runtime("kind") == "python" or manifest.layout.form not in ("manifest", "folder"):
        yield from _check_installation(manifest, distribution, for_host=for_host, for_catalog=for_catalog)
    yield from _check_credentials(manifest, distribution)


def _check_config(manifest: Manifest, *, reference: bool, for_host: bool = False) -> Iterator[Diagnostic]:
    if manifest.get("config"):
        from seraph_validator.dialects.amadeus.checks.config import check_config, check_numbers

        yield from check_config(manifest, reference=reference)
        if not reference:
            yield from check_numbers(manifest, for_host=for_host)


def _check_kinds(
    manifest: Manifest, column: Callable[[ContributionKind], tuple[str, ...]], *icon_checks: str
) -> Iterator[Diagnostic]:
    """Run one column of the table for the kinds that the package has. An icon shares its checks with themes."""
    present = manifest.get("contributes", default={})
    names = [check for name, kind in KINDS.items() if name in present for check in column(kind)]
    if manifest.get("icon"):
        names += icon_checks
    for name in dict.fromkeys(names):
        module, _, function = name.partition(".")
        yield from getattr(import_module(f"{__package__}.checks.{module}"), function)(manifest)


def _read_distribution(manifest: Manifest) -> Distribution | None:
    """The metadata of a wheel or a project. Also settles `manifest.installed`, so it comes before checks of files."""
    if manifest.layout.form == "project":
        from seraph_validator.dialects.amadeus.wheels.projects import read_project

        return read_project(manifest)
    if manifest.layout.form != "wheel":
        return None
    from seraph_validator.dialects.amadeus.wheels.metadata import read_wheel
    from seraph_validator.dialects.amadeus.wheels.pip_rules import site_sources

    archive = cast("Archive", manifest.context.files)
    if manifest.runtime("kind") == "python":
        manifest.installed = SitePackages(archive, manifest.layout.directory, site_sources(archive))
    return read_wheel(manifest.context, archive, manifest.layout)


def _check_wheel(
    manifest: Manifest, distribution: Distribution, *, for_host: bool, for_catalog: bool
) -> Iterator[Diagnostic]:
    """A project is held to the same as the wheel that it would build."""
    from seraph_validator.dialects.amadeus.checks import contents
    from seraph_validator.dialects.amadeus.checks.distribution import check_distribution

    has_python = manifest.runtime("kind") == "python"
    yield from check_distribution(manifest, distribution, for_host=for_host, for_catalog=for_catalog)
    if has_python:
        yield from contents.check_top_level_names(manifest)
    if manifest.layout.form == "project":
        yield from contents.check_packed_files(manifest, cast(SitePackages, manifest.installed))
    elif has_python or for_catalog:
        from seraph_validator.dialects.amadeus.wheels.pip_rules import check_as_pip

        yield from check_as_pip(manifest, distribution, for_host=for_host, for_catalog=for_catalog)


def _check_installation(
    manifest: Manifest, distribution: Distribution | None, *, for_host: bool, for_catalog: bool
) -> Iterator[Diagnostic]:
    """What the package's environment will hold, and what the Host or catalog that is to take it allows."""
    from seraph_validator.dialects.amadeus.checks import host_subset, paths
    from seraph_validator.dialects.amadeus.checks.distribution import read_dependencies

    dependencies = read_dependencies(manifest, distribution) if distribution else None
    manifest.needs_sdk = any(each.is_sdk and each.is_effective for each in dependencies or ())
    if manifest.layout.form == "zip":
        from seraph_validator.dialects.amadeus.checks.archives import check_zip

        yield from check_zip(manifest)
    elif manifest.runtime("kind") == "python":
        from seraph_validator.dialects.amadeus.checks.code.started import check_started_code

        is_known = distribution and distribution.requirements is not None
        yield from check_started_code(manifest, dependencies if is_known else None, for_host=for_host)
    yield from paths.check_left_out(manifest)
    if for_host:
        yield from host_subset.check_host_subset(manifest)
    if for_catalog:
        from seraph_validator.dialects.amadeus.checks.catalog_policy import check_catalog_policy

        yield from check_catalog_policy(manifest, distribution, dependencies or [])
    elif for_host:
        yield from host_subset.check_form(manifest)


def _check_credentials(manifest: Manifest, distribution: Distribution | None) -> Iterator[Diagnostic]:
    if manifest.get("contributes", "mcp_server") or manifest.get("config"):
        from seraph_validator.dialects.amadeus.checks.credentials import check_credentials

        yield from check_credentials(manifest)
    shipped: Iterable[str] = ()  # what lies beside a manifest that was named by itself may be anything
    if manifest.layout.form == "project":
        sources = cast(SitePackages, manifest.installed).sources.values()
        shipped = [source.name for source in sources if source.kind == "file"]
        if distribution and distribution.readme and file_kind(manifest.context.files, distribution.readme) == "file":
            shipped.append(distribution.readme)
    elif manifest.layout.form != "manifest":
        shipped = file_names(manifest.context)
    hint = 'remove it, and revoke it if it was shared; a setting with `"secret": true` asks each user for their own'
    # The error about a token in one of these says where a secret belongs.
    refused = (each.place.route or () for each in manifest.context.diagnostics if each.is_error)
    explained = [manifest.at(*route) for route in refused if route[-1:] in (("default",), ("bearer_token",))]
    yield from check_shipped_files(manifest.context, shipped, rules.PASTED_CREDENTIAL, hint, explained)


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
        for name, place in facts.skills.items():
            owner = first_owner.setdefault(name, package).summary.id
            if owner != identifier:
                message = f"the package {quote(owner)} also has a skill named {quote(name)}"
                hint = "rename one of them: bound to the same Agent, both packages lose their skills"
                package.context.report(Diagnostic(rules.SKILL_NAME_CLASH, place, message, hint, severity="warning"))
