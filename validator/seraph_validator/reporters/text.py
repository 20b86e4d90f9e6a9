"""`--format text`: findings with code frames, for people."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from seraph_validator.core.wording import counted, escape_ci_commands, printable

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from seraph_validator.results import Excerpt, Finding, PackageReport, Report

    Paint = Callable[[str, str], str]

_COLOURS = {"error": "1;31", "warning": "1;33", "note": "1;36", "ok": "1;32", "frame": "34", "strong": "1", "dim": "2"}
_LISTED_PACKAGES = 40
_FOLDED_FROM = 5
_LISTED_REPEATS = 3


def render(report: Report, *, colour: bool = False, fold: bool = False, offer_fix: bool = True) -> str:
    """With `fold`, a finding that many packages share is shown once."""

    def paint(style: str, text: str) -> str:
        return f"\x1b[{_COLOURS[style]}m{text}\x1b[0m" if colour else text

    groups = _folded(report) if fold else [[finding] for finding in report.findings]
    lines = [line for first, *repeats in groups for line in _finding(first, repeats, paint)]
    packages = [package for package in report.packages if package.dialect]
    listed = packages if len(packages) <= _LISTED_PACKAGES else [package for package in packages if not package.ok]
    lines += [_package(package, paint) for package in listed]
    lines += [paint("dim", line) for line in skipped_lines(report)]
    if lines and lines[-1]:
        lines.append("")
    lines.append(paint("ok" if report.ok else "error", summary(report)))
    fixable = sum(finding.fix is not None and finding.archive is None for finding in report.findings)
    if fixable and offer_fix:
        lines.append(f"`seraph-kit validate --fix` can mend {counted(fixable, 'finding')}.")
    return escape_ci_commands("\n".join(lines)) + "\n"


def summary(report: Report) -> str:
    """One sentence: "3 packages checked, 1 failed: 2 errors, 1 warning."."""
    packages = [package for package in report.packages if package.dialect]
    failed = sum(not package.ok for package in packages)
    counts = [counted(n, severity) for severity in ("error", "warning", "note") if (n := report.count(severity))]
    if suppressed := sum(package.suppressed for package in report.packages):
        counts.append(f"{suppressed:,} suppressed")
    checked = f"{counted(len(packages), 'package')} checked" + (f", {failed:,} failed" if failed else "")
    return f"{checked}: {', '.join(counts) or 'no findings'}."


def skipped_lines(report: Report) -> list[str]:
    return [f"skip  {printable(path)}: {printable(reason)}" for path, reason in report.skipped]


def location(finding: Finding) -> str:
    return printable(finding.file) + (f":{finding.line}:{finding.column}" if finding.line else "")


def _package(package: PackageReport, paint: Paint) -> str:
    verdict = paint("ok", "ok  ") if package.ok else paint("error", "FAIL")
    label = " ".join(printable(part[:80]) for part in (package.id, package.version) if part)
    return f"{verdict}  {printable(package.path)}" + (paint("dim", f"  ({label})") if label else "")


def _folded(report: Report) -> list[list[Finding]]:
    """In order, each finding with its repeats."""

    def words(finding: Finding) -> tuple[str, ...]:
        return finding.rule, finding.severity, finding.message, finding.hint

    packages = Counter(key for package in report.packages for key in set(map(words, package.findings)))
    groups: dict[object, list[Finding]] = {}
    for index, finding in enumerate(report.findings):
        groups.setdefault(words(finding) if packages[words(finding)] >= _FOLDED_FROM else index, []).append(finding)
    return list(groups.values())


def _finding(finding: Finding, repeats: list[Finding], paint: Paint) -> Iterator[str]:
    number = str(finding.line or "")
    gutter = " " * max(len(number), 2)
    yield paint(finding.severity, f"{finding.severity}[{finding.rule}]") + paint("strong", f": {finding.message}")
    yield f"{gutter}{paint('frame', '-->')} {location(finding)}"
    if finding.excerpt:
        source, indent, width = _frame(finding.excerpt)
        yield paint("frame", f"{gutter} |")
        yield f"{paint('frame', f'{number:>2} |')} {source}".rstrip()
        yield f"{paint('frame', f'{gutter} |')} {' ' * indent}{paint(finding.severity, '^' * width)}"
    yield f"{gutter} {paint('frame', '=')} {paint('strong', 'help')}: {finding.hint}"
    places = [location(repeat) for repeat in repeats[:_LISTED_REPEATS]]
    if len(repeats) > _LISTED_REPEATS:
        places.append(f"{len(repeats) - _LISTED_REPEATS:,} more, which `--format concise` lists")
    yield from (f"{gutter} {paint('frame', '=')} {paint('strong', 'also')}: {place}" for place in places)
    yield ""


def _frame(excerpt: Excerpt) -> tuple[str, int, int]:
    before, after = (printable(part.replace("\t", "    ")) for part in (excerpt.before, excerpt.after))
    marked = printable(excerpt.marked)
    return before + marked + after, cell_width(before), max(cell_width(marked), 1)


def cell_width(text: str) -> int:
    """In terminal cells: CJK and emoji take two, combining marks none."""
    if text.isascii():
        return len(text)
    from unicodedata import category, east_asian_width

    return sum(0 if category(c) in ("Mn", "Me") else 2 if east_asian_width(c) in "WF" else 1 for c in text)
