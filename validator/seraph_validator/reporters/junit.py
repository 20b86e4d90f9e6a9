"""`--format junit`: a test suite for each target, and a test case for each package."""

from collections.abc import Sequence
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from seraph_validator.core.wording import printable
from seraph_validator.reporters import text
from seraph_validator.results import PackageReport, Report


def render(report: Report) -> str:
    root = Element("testsuites", totals("seraph-kit", [package.ok for package in report.packages]))
    for target, group in groupby(report.packages, key=lambda package: package.target):
        packages = list(group)
        suite = SubElement(root, "testsuite", totals(target, [package.ok for package in packages]))
        suite.extend(map(_case, packages))
    return as_xml(root)


def as_xml(root: Element) -> str:
    indent(root)
    # ASCII with character references stays valid under any console encoding.
    body = tostring(root, "unicode").encode("ascii", "xmlcharrefreplace").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def totals(name: str, verdicts: Sequence[bool]) -> dict[str, str]:
    return {"name": printable(name), "tests": str(len(verdicts)), "failures": str(verdicts.count(False)), "errors": "0"}


def _case(package: PackageReport) -> Element:
    case = Element("testcase", classname=package.dialect or "seraph-kit", name=printable(package.path))
    if package.manifest:
        case.set("file", printable(package.manifest))
    alone = Report((package,))
    if not package.ok:
        gravest = min(package.findings, key=lambda f: (f.severity != "error", f.severity != "warning"), default=None)
        reason = {"message": printable(gravest.message), "type": gravest.rule} if gravest else {}
        SubElement(case, "failure", reason).text = text.render(alone)
    elif package.findings or package.suppressed:
        SubElement(case, "system-out").text = text.render(alone)
    return case
