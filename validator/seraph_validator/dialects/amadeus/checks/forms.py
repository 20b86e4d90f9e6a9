"""Rules that depend on a package's form (ZIP, wheel or source project) and on the profile's target."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, cast

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.modules import check_entry
from seraph_validator.dialects.amadeus.model.layout import Form, Layout, layout_of
from seraph_validator.dialects.amadeus.model.protocol import MAX_MANIFEST_BYTES
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.wheels.distribution import Distribution, check_distribution

if TYPE_CHECKING:
    from seraph_validator.core.context import Context
    from seraph_validator.dialects.amadeus.model.manifest import Manifest
    from seraph_validator.dialects.amadeus.wheels.archive import Archive


def open_archive(context: Context, form: Form) -> Layout:
    """Judge an archive's members and find its manifest, which is left empty if there is none to read."""
    from seraph_validator.dialects.amadeus.wheels.members import check_members

    if context.options.reference:
        is_large = os.path.isfile(context.root) and os.path.getsize(context.root) > MAX_MANIFEST_BYTES
        message = "the Amadeus reference validator cannot open archives, and reads this one as a manifest"
        code = "P1.manifest_too_large" if is_large else "P1.invalid_json"
        context.report(
            Diagnostic(
                rules.ARCHIVE_LAYOUT, Place(""), message, "check it without `--profile reference`", upstream=code
            )
        )
        return Layout(form, "")
    archive = cast("Archive", context.files)
    check_members(context, archive, is_wheel=form == "wheel")
    layout = layout_of(archive, form)
    return layout if archive.member(layout.manifest).kind == "file" else Layout(form, "")


def check_form(manifest: Manifest) -> None:
    context, layout = manifest.context, manifest.layout
    distribution = Distribution()
    if layout.form == "wheel":
        from seraph_validator.dialects.amadeus.wheels.metadata import read_wheel

        distribution = read_wheel(context, cast("Archive", context.files), layout)
    elif layout.form == "project":
        from seraph_validator.dialects.amadeus.wheels.projects import read_project

        distribution = read_project(context, layout)
    elif layout.form == "zip":
        _check_zip(manifest)
    dependencies = check_distribution(manifest, distribution) if layout.form in ("wheel", "project") else []
    check_entry(manifest)
    if context.options.profile != "runtime":
        from seraph_validator.dialects.amadeus.checks.host_subset import check_host_subset

        check_host_subset(manifest)
    if context.options.profile == "amadeus-catalog":
        from seraph_validator.dialects.amadeus.checks.catalog_policy import check_catalog_policy

        check_catalog_policy(manifest, distribution, dependencies)


def _check_zip(manifest: Manifest) -> None:
    directory = manifest.layout.directory
    if directory:
        # Compressing a folder in Finder or Explorer wraps the package in that folder, and nothing else.
        is_wrapped = list(manifest.context.files.listing("")) == [directory]
        message = f"the manifest lies in {quote(directory)}, and the protocol puts it at the root of a ZIP"
        hint = "compress the contents of the package's folder, not the folder itself"
        place = Place(manifest.layout.manifest)
        manifest.report(
            Diagnostic(rules.ARCHIVE_LAYOUT, place, message, hint, severity="warning" if is_wrapped else None)
        )
    if manifest.runtime("kind") == "python":
        message = "a package with a `python` runtime must be a wheel; a ZIP is for the runtime `none`"
        manifest.report(
            Diagnostic(rules.ARCHIVE_LAYOUT, manifest.at("runtime", "kind"), message, "build a wheel instead")
        )
