"""Rules that depend on a package's form (ZIP, wheel or source project) and on the profile's target."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, cast

from seraph_validator.amadeus.distribution import Distribution, check_distribution
from seraph_validator.amadeus.layout import Form, Layout, layout_of
from seraph_validator.amadeus.modules import check_entry
from seraph_validator.amadeus.protocol import MAX_MANIFEST_BYTES
from seraph_validator.engine.problems import Place
from seraph_validator.engine.wording import quote
from seraph_validator.rules import archives as rules

if TYPE_CHECKING:
    from seraph_validator.amadeus.manifest import Manifest
    from seraph_validator.engine.archive import Archive
    from seraph_validator.engine.check import Check


def open_archive(check: Check, form: Form) -> Layout:
    """Judge an archive's members and find its manifest, which is left empty if there is none to read."""
    from seraph_validator.amadeus.members import check_members

    if check.options.reference:
        is_large = os.path.isfile(check.root) and os.path.getsize(check.root) > MAX_MANIFEST_BYTES
        message = "the Amadeus reference validator cannot open archives, and reads this one as a manifest"
        code = "P1.manifest_too_large" if is_large else "P1.invalid_json"
        check.report(rules.ARCHIVE_LAYOUT, Place(""), message, "check it without `--profile reference`", upstream=code)
        return Layout(form, "")
    archive = cast("Archive", check.files)
    check_members(check, archive, is_wheel=form == "wheel")
    layout = layout_of(archive, form)
    return layout if archive.member(layout.manifest).kind == "file" else Layout(form, "")


def check_form(manifest: Manifest) -> None:
    check, layout = manifest.check, manifest.layout
    distribution = Distribution()
    if layout.form == "wheel":
        from seraph_validator.amadeus.wheels import read_wheel

        distribution = read_wheel(check, cast("Archive", check.files), layout)
    elif layout.form == "project":
        from seraph_validator.amadeus.projects import read_project

        distribution = read_project(check, layout)
    elif layout.form == "zip":
        _check_zip(manifest)
    dependencies = check_distribution(manifest, distribution) if layout.form in ("wheel", "project") else []
    check_entry(manifest)
    if check.options.profile != "runtime":
        from seraph_validator.amadeus.host import check_host_subset

        check_host_subset(manifest)
    if check.options.profile == "amadeus-catalog":
        from seraph_validator.amadeus.catalog import check_catalog_policy

        check_catalog_policy(manifest, distribution, dependencies)


def _check_zip(manifest: Manifest) -> None:
    directory = manifest.layout.directory
    if directory:
        # Compressing a folder in Finder or Explorer wraps the package in that folder, and nothing else.
        is_wrapped = list(manifest.check.files.listing("")) == [directory]
        message = f"the manifest lies in {quote(directory)}, and the protocol puts it at the root of a ZIP"
        hint = "compress the contents of the package's folder, not the folder itself"
        place = Place(manifest.layout.manifest)
        manifest.report(rules.ARCHIVE_LAYOUT, place, message, hint, severity="warning" if is_wrapped else None)
    if manifest.runtime("kind") == "python":
        message = "a package with a `python` runtime must be a wheel; a ZIP is for the runtime `none`"
        manifest.report(rules.ARCHIVE_LAYOUT, manifest.at("runtime", "kind"), message, "build a wheel instead")
