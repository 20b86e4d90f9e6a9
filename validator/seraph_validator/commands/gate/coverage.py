"""Judging every manifest that git tracks below the paths, also where a search for packages would pass it over."""

import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.commands.gate.repository import Checkout
from seraph_validator.core.files.discovery import FoundFile, FoundFiles
from seraph_validator.core.files.paths import relative_path
from seraph_validator.options import Options
from seraph_validator.pipeline import Map, PackageResult, check_targets
from seraph_validator.results import PackageReport, Report, Skipped


class JudgedPackage(NamedTuple):
    name: str | None
    """Where its manifest or archive really lies, from the checkout's root; None if that is outside."""
    report: PackageReport
    result: PackageResult


class Coverage(NamedTuple):
    report: Report
    packages: list[JudgedPackage]
    unjudged: list[str]
    excluded: list[Skipped]
    submodules: list[str]
    """Those below the paths. Their files are in no commit of this repository."""


def judge_all(checkout: Checkout, targets: Sequence[str], options: Options, map_packages: Map) -> Coverage:
    below = _tracked_below(checkout, targets)
    wanted, excluded = [], []
    for name, dialect in _manifests(checkout, below):
        if options.filters and options.filters.excludes(str(checkout.root / name)):
            excluded.append(Skipped(name, "the settings exclude it"))
        elif options.dialect not in (None, dialect):
            excluded.append(Skipped(name, f"only the dialect {options.dialect} is looked for"))
        else:
            wanted.append(name)
    report, packages = _judge(checkout, targets, options, map_packages)
    missing = set(wanted) - {package.name for package in packages}
    tried: set[str] = set()
    # What the search passed over is judged by its own path. That can hide a further manifest inside it.
    while extra := sorted({_own_target(checkout, name) for name in missing} - tried):
        tried.update(extra)
        for package in _judge(checkout, extra, options, map_packages)[1]:
            if package.name in missing:
                missing.remove(package.name)
                packages.append(package)
                report = Report((*report.packages, package.report), report.skipped)
    judged = {package.name for package in packages}
    skipped = tuple(each for each in report.skipped if checkout.name_of(each.path) not in judged)
    submodules = [name for name in below if checkout.tracked[name].is_submodule]
    return Coverage(Report(report.packages, skipped), packages, sorted(missing), excluded, submodules)


def is_within(name: str, folder: str) -> bool:
    return folder in ("", ".", name) or name.startswith(f"{folder}/")


def _judge(
    checkout: Checkout, targets: Sequence[str], options: Options, map_packages: Map
) -> tuple[Report, list[JudgedPackage]]:
    report, results = check_targets(targets, options, map_packages, describe=True)
    packages = []
    for verdict, result in zip(report.packages, results, strict=True):
        if result:
            path = os.path.join(result.location.root, result.location.manifest).rstrip("/")
            # A manifest that is a link belongs to the folder that holds the link.
            folder = checkout.name_of(os.path.dirname(path) or ".")
            name = folder and posixpath.normpath(f"{folder}/{os.path.basename(path)}")
            packages.append(JudgedPackage(name, verdict, result))
    return report, packages


def _tracked_below(checkout: Checkout, targets: Sequence[str]) -> list[str]:
    """The tracked paths at or below the targets, and in the folders to which links there lead."""
    pending = [place for place in map(checkout.name_of, targets) if place]
    found: dict[str, None] = {}
    while pending:
        place = pending.pop()
        for name in [name for name in checkout.tracked if is_within(name, place) and name not in found]:
            found[name] = None
            if checkout.tracked[name].is_link and (checkout.root / name).is_dir():
                real = checkout.name_of(checkout.root / name)
                if real and not is_within(name, real):
                    pending.append(real)
    return sorted(found)


def _manifests(checkout: Checkout, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The manifests, and the archives that hold one, each with its dialect. One that was deleted is none."""
    for name in names:
        folder, file = os.path.split(checkout.root / name)
        for dialect, registration in dialects.DIALECTS.items():
            if registration.claims(file, named=False) and os.path.lexists(checkout.root / name):
                found = FoundFiles(folder, False, [FoundFile(folder, (), file)], [], [], [])
                if file in registration.manifests or dialects.load(dialect).find(found, Options()) or found.skipped:
                    yield name, dialect


def _own_target(checkout: Checkout, name: str) -> str:
    path = checkout.root / name
    target = path.parent if path.name in dialects.manifest_names() else path
    return relative_path(target) if checkout.is_work_tree else str(target)
