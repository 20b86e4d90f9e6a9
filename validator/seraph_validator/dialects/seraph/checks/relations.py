"""The packages of one target, judged together: ids, names that clash, and names that refer to nothing."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.checks.clashes import check_clashes
from seraph_validator.dialects.seraph.checks.references import check_references
from seraph_validator.dialects.seraph.rules import packages as rules

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.dialects.base import TreePackage
    from seraph_validator.options import Options


def relate(packages: Sequence[TreePackage], options: Options) -> None:
    roots = {package.location.root for package in packages if not package.installed and not package.summary.is_foreign}
    for package in (package for package in packages if package.summary.is_foreign and not package.installed):
        # Inside a package it is already reported, as that package's second manifest.
        if not any(parent.as_posix() in roots for parent in PurePath(package.location.root).parents):
            _report_foreign(package)
    # A package replaces the installed version of itself.
    own_ids = {package.summary.id for package in packages if not package.installed}
    packages = [
        package
        for package in packages
        if package.summary.facts and not (package.installed and package.summary.id in own_ids)
    ]
    _check_ids(packages)
    check_clashes(packages, options)
    check_references(packages, options)


def _report_foreign(package: TreePackage) -> None:
    """Beside real packages it is only in the way. With none, the run has checked nothing."""
    message = "this is not a Seraph manifest: it has no `contributes`, `compatibility`, `display_name` or `trust`"
    hint = "if it belongs to another program, exclude it in the settings; `seraph-kit new` starts a real one"
    place, upstream = Place(package.location.manifest, 0, 0), None if package.has_real_neighbour else "manifest"
    package.context.report(Diagnostic(rules.FOREIGN_MANIFEST, place, message, hint, upstream=upstream))


def _check_ids(packages: Sequence[TreePackage]) -> None:
    holders: dict[str, TreePackage] = {}
    for package in sorted(packages, key=lambda package: not package.installed):
        if (
            not (identifier := package.summary.id)
            or (first := holders.setdefault(slug(identifier), package)) is package
        ):
            continue
        where = quote(first.location.root, 200)
        if first.summary.id == identifier:
            message = f"the package at {where} also has the id {quote(identifier)}"
        else:
            message = f"this package and the one at {where} both install into the folder {quote(slug(identifier))}"
        place = package.summary.facts.id_place
        hint = "only one of them can be installed: give each its own id"
        package.context.report(
            Diagnostic(rules.PACKAGE_ID_CLASH, place, message, hint, severity="error" if first.installed else None)
        )
