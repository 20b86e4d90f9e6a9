"""A validation from end to end: search, check each package, relate them, give the verdicts."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import NamedTuple

from seraph_validator import dialects
from seraph_validator.engine.check import Check, Entry
from seraph_validator.engine.dialect import Peer, Summary
from seraph_validator.engine.files import join
from seraph_validator.engine.problems import Fault, Place
from seraph_validator.engine.wording import quote, series
from seraph_validator.options import PROFILES, Options, UsageError
from seraph_validator.results import Finding, PackageReport, Report
from seraph_validator.rules import common
from seraph_validator.search import Located, Search, search


class Checked(NamedTuple):
    """One package, judged by itself."""

    located: Located
    summary: Summary
    findings: list[Finding]
    secrets: set[str]
    prompt_tokens: int = 0
    """Counted only when a budget is set."""

    @property
    def manifest(self) -> str:
        return self.summary.manifest or self.located.candidate.manifest


Spread = Callable[[Callable[[Located], Checked], Sequence[Located]], Iterable[Checked]]
"""Like `map`. The command line passes one that uses every core and shows progress."""


def validate_targets(targets: Sequence[str], options: Options, spread: Spread = map) -> Report:
    """Each target is judged on its own: names resolve among the packages below it, and the installed ones."""
    _require_valid(options)
    searches = [search(target, options) for target in targets]
    installed = _installed(options)
    located = [*installed, *(package for found in searches for package in found.packages)]
    results = iter(list(spread(partial(check_package, options=options), located)))
    alongside = list(islice(results, len(installed)))
    packages: list[PackageReport] = []
    for found in searches:
        packages += _judge_target(found, list(islice(results, len(found.packages))), alongside, options)
    return Report(tuple(packages), tuple(skipped for found in searches for skipped in found.skipped))


def check_package(located: Located, options: Options) -> Checked:
    check, summary, prompt_tokens = Check(located.candidate.root, options), Summary(), 0
    with _contained(check, located.candidate.manifest):
        summary = dialects.load(located.dialect).check(located.candidate, check)
        if options.package_prompt_budget is not None or options.tree_prompt_budget is not None:
            from seraph_validator.authoring.budgets import weigh_package

            prompt_tokens = weigh_package(located, check, summary.manifest or located.candidate.manifest)
    return Checked(located, summary, _finish(check), check.secrets, prompt_tokens)


def judge_alone(package: Checked, options: Options) -> PackageReport:
    """The verdict on a package with nothing beside it."""
    found = Search(package.located.candidate.root, [package.located], [], [])
    return _judge_target(found, [package], [], options)[0]


def _require_valid(options: Options) -> None:
    if options.profile not in PROFILES:
        raise UsageError(f"{quote(options.profile)} is not a profile: use {series(PROFILES)}")
    if options.dialect not in (None, *dialects.DIALECTS):
        raise UsageError(f"{quote(options.dialect)} is not a dialect: use {series(dialects.DIALECTS)}")
    if not re.fullmatch(r"[0-9]{1,20}(?:\.[0-9]{1,20})*", options.seraph_version):
        from packaging.version import Version

        try:
            Version(options.seraph_version)
        except ValueError:
            raise UsageError(f"{quote(options.seraph_version)} is not a Seraph version such as 2026.6.30") from None


def _installed(options: Options) -> list[Located]:
    packages: dict[str, Located] = {}
    for path in options.installed:
        if not os.path.exists(path):
            raise UsageError(f"the installed packages at {quote(path, 200)} do not exist")
        for package in search(path, options._replace(policy=None)).packages:
            packages.setdefault(_real_manifest(package), package)
    return list(packages.values())


def _real_manifest(package: Located) -> str:
    return os.path.realpath(join(package.candidate.root, package.candidate.manifest) or ".")


def _judge_target(found: Search, own: list[Checked], alongside: list[Checked], options: Options) -> list[PackageReport]:
    if alongside:
        # A package inside the installed tree is not its own rival.
        own_manifests = {_real_manifest(package.located) for package in own}
        alongside = [package for package in alongside if _real_manifest(package.located) not in own_manifests]
    if own and options.tree_prompt_budget is not None:
        _weigh_tree(own, options)
    reports, is_real = [], not all(package.summary.is_foreign for package in own)
    for dialect in dict.fromkeys(package.located.dialect for package in own):
        packages = [package for package in own if package.located.dialect == dialect]
        peers = [_peer(package, options, installed=False)._replace(has_real_neighbour=is_real) for package in packages]
        peers += [_peer(other, options, installed=True) for other in alongside if other.located.dialect == dialect]
        with _contained(peers[0].check, peers[0].candidate.manifest):
            dialects.load(dialect).relate(peers, options)
        for package, peer in zip(packages, peers, strict=False):
            reports.append(_verdict(found.target, package, package.findings + _finish(peer.check), options))
    for obstacle in found.obstacles:
        findings, ok, suppressed = _weigh([obstacle], options)
        ok = ok and bool(reports)
        reports.append(
            PackageReport(found.target, obstacle.file, None, None, None, ok, findings, None, None, suppressed)
        )
    return reports


def _weigh_tree(packages: list[Checked], options: Options) -> None:
    from seraph_validator.authoring.budgets import weigh_tree

    costliest = max(packages, key=lambda package: package.prompt_tokens)
    peer = _peer(costliest, options, installed=False)
    # A host holds one package of an id, so a project and its wheel count once.
    by_cost = sorted(packages, key=lambda package: package.prompt_tokens)
    costs = {
        (each.located.dialect, each.summary.id or each.located.candidate.root): each.prompt_tokens for each in by_cost
    }
    weigh_tree(list(costs.values()), peer.check, costliest.manifest)
    costliest.findings.extend(_finish(peer.check))


def _peer(package: Checked, options: Options, *, installed: bool) -> Peer:
    check = Check(package.located.candidate.root, options)
    check.secrets = package.secrets
    return Peer(package.located.candidate, package.summary, check, installed)


def _finish(check: Check) -> list[Finding]:
    findings = check.findings()
    check.close()
    return findings


def _verdict(target: str, package: Checked, found: list[Finding], options: Options) -> PackageReport:
    (dialect, candidate), summary = package.located, package.summary
    manifest = join(candidate.root, package.manifest)
    found.sort(key=lambda finding: (finding.file != manifest, finding.file, finding.line or 0, finding.column or 0))
    findings, ok, suppressed = _weigh(found, options)
    labels = [summary.id, summary.version, summary.name]
    if found:
        from seraph_validator.engine.secrets import Concealer, mask

        labels = [label and mask(Concealer(package.secrets).hide(label)) for label in labels]
    identifier, version, name = labels
    return PackageReport(target, candidate.root, dialect, identifier, version, ok, findings, name, manifest, suppressed)


def _weigh(found: list[Finding], options: Options) -> tuple[tuple[Finding, ...], bool, int]:
    """The findings as the settings would have them, whether they pass, and how many were suppressed."""
    kept = found = list(dict.fromkeys(found))
    if options.policy:
        from dataclasses import replace

        severities = map(options.policy.severity, found)
        kept = [replace(f, severity=severity) for f, severity in zip(found, severities, strict=True) if severity]
    failing = ("error", "warning") if options.strict else ("error",)
    return tuple(kept), not any(finding.severity in failing for finding in kept), len(found) - len(kept)


@contextmanager
def _contained(check: Check, manifest: str) -> Iterator[None]:
    """Whatever happens in one package, the others are still judged."""
    try:
        yield
    except Fault as fault:
        # Kept under every profile: a package that was not judged must not pass.
        check.entries.append(Entry(fault.problem, None, None))
    except Exception as error:
        report_crash(check, manifest, error)


def report_crash(check: Check, manifest: str, error: Exception) -> None:
    import traceback

    # The exception's own text may quote the package, secrets included.
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{type(error).__name__} in {os.path.basename(frame.filename)}, line {frame.lineno}"
    message = f"seraph-kit could not finish checking this package ({where})"
    check.report(common.INTERNAL_ERROR, Place(manifest), message, "this is a bug in seraph-kit: please report it")
