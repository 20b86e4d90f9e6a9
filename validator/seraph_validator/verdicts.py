"""From what was found to what is reported: comments, the baseline and the settings have their say, in that order."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from seraph_validator.core.context import Context
from seraph_validator.core.files import join
from seraph_validator.dialects.base import PackageLocation, TreePackage
from seraph_validator.options import Options
from seraph_validator.results import BaselineEntry, Finding, IgnoreComment, PackageReport


class Verdict(NamedTuple):
    report: PackageReport
    used_entries: Counter[BaselineEntry]
    """The baseline's entries that hid a finding."""


def findings_in(context: Context, location: PackageLocation) -> list[Finding]:
    if context.meter.excess:
        # Whatever else was found may only follow from the files that were not read.
        context.diagnostics = [context.meter.excess]
    if not context.diagnostics:
        return []
    from seraph_validator.core.findings import resolve

    return resolve(context, archive=location.root if location.is_archive else None)


def package_verdict(
    target: str, package: TreePackage, own: list[Finding], comments: Sequence[IgnoreComment], *, could_clash: bool
) -> Verdict:
    """`own` is what the package has by itself, and its context holds what was found among its neighbours."""
    location, summary, context, options = package.location, package.summary, package.context, package.context.options
    found = shown = list(dict.fromkeys(own + findings_in(context, location)))
    used_entries: Counter[BaselineEntry] = Counter()
    if not options.ignore_comments or options.reference:
        comments = ()
    if comments:
        from seraph_validator.suppression.comments import without_ignored

        shown = without_ignored(shown, comments, location.root)
    if shown and options.baseline:
        from seraph_validator.suppression.baseline import match

        shown, used_entries = match(shown, options.baseline)
    about_comments = _check_comments(package, comments, found, shown, could_clash=could_clash) if comments else []
    kept = _apply_severities(shown + about_comments, options)
    manifest = join(location.root, summary.manifest or location.manifest)
    kept.sort(key=lambda finding: (finding.file != manifest, finding.file, finding.line or 0, finding.column or 0))
    labels = [summary.id, summary.version, summary.name]
    if found:
        from seraph_validator.core.credentials import Masker

        masker = Masker(context.secrets)
        labels = [label and masker.mask(label) for label in labels]
    identifier, version, name = labels
    still_errors = {finding for finding in kept if finding.severity == "error"}
    report = PackageReport(
        target,
        location.root,
        location.dialect,
        identifier,
        version,
        _passes(kept, options),
        tuple(kept),
        name,
        manifest,
        suppressed=len(found) + len(about_comments) - len(kept),
        suppressed_errors=sum(finding.severity == "error" and finding not in still_errors for finding in found),
        upstream_details=summary.upstream_details,
    )
    return Verdict(report, used_entries)


def path_verdict(target: str, path: str, found: list[Finding], options: Options) -> Verdict:
    """For findings that belong to no package."""
    kept = _apply_severities(found, options)
    ok, suppressed = _passes(kept, options), len(found) - len(kept)
    return Verdict(PackageReport(target, path, None, None, None, ok, tuple(kept), suppressed=suppressed), Counter())


def baseline_verdict(verdicts: Sequence[Verdict], options: Options) -> Verdict | None:
    """The baseline gets a verdict of its own if some of its entries match nothing."""
    if (baseline := options.baseline) is None or not baseline.reports_unused:
        return None
    from seraph_validator.suppression.baseline import unused_entries

    # Overlapping targets give one package twice, so the counts are not added up.
    used = Counter({entry: count for each in verdicts for entry, count in each.used_entries.items()})
    unused = list(unused_entries(baseline, used, [each.report for each in verdicts], options))
    verdict = path_verdict(baseline.file, baseline.file, unused, options)
    return verdict if verdict.report.findings else None


def _check_comments(
    package: TreePackage,
    comments: Sequence[IgnoreComment],
    found: list[Finding],
    shown: list[Finding],
    *,
    could_clash: bool,
) -> list[Finding]:
    from seraph_validator.suppression import could_have_fired
    from seraph_validator.suppression.comments import check_comments

    context = package.context
    could_fire = partial(could_have_fired, shown=shown, options=context.options, could_clash=could_clash)
    context.diagnostics = list(check_comments(comments, found, context, could_fire))
    return findings_in(context, package.location)


def _apply_severities(found: list[Finding], options: Options) -> list[Finding]:
    """The findings as the settings would have them."""
    if options.filters is None:
        return found
    severities = map(options.filters.severity, found)
    return [replace(f, severity=severity) for f, severity in zip(found, severities, strict=True) if severity]


def _passes(findings: list[Finding], options: Options) -> bool:
    failing = ("error", "warning") if options.strict else ("error",)
    return not any(finding.severity in failing for finding in findings)
