"""The verdict on saved cases, as text, Markdown and JUnit XML."""

from itertools import groupby
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from seraph_validator.core.wording import counted, printable
from seraph_validator.reporters import junit, markdown_text
from seraph_validator.results import Skipped

_NO_CASE = "No case was run. `seraph-kit dry-run PACKAGE --save NAME` writes one to the package's `tests/NAME.yaml`."


class CaseResult(NamedTuple):
    package: str
    file: str
    line: int
    name: str
    """Empty for a file that cannot be used."""
    details: tuple[str, ...]
    """Lines that say why it failed, with secrets masked; none if it passed."""

    @property
    def ok(self) -> bool:
        return not self.details

    @property
    def title(self) -> str:
        return printable(f"{self.file}:{self.line}" + (f": {self.name}" if self.name else ""))

    @property
    def reason(self) -> str:
        return "\n".join(map(printable, self.details))


class Invalid(NamedTuple):
    """A package whose cases may pass though its host would not install it, or not offer its workflow."""

    package: str
    errors: int


class CaseReport(NamedTuple):
    results: tuple[CaseResult, ...]
    skipped: tuple[Skipped, ...] = ()
    invalid: tuple[Invalid, ...] = ()

    @property
    def ok(self) -> bool:
        """A run without a case fails."""
        return bool(self.results) and not self.failed

    @property
    def failed(self) -> list[CaseResult]:
        return [result for result in self.results if not result.ok]

    @property
    def summary(self) -> str:
        if not self.results:
            return _NO_CASE
        return f"{counted(len(self.results), 'case')} run, {len(self.failed) or 'none'} failed."

    def text(self) -> str:
        lines = []
        for result in self.results:
            lines.append(f"{'ok  ' if result.ok else 'FAIL'}  {result.title}")
            lines += (f"      {printable(line)}".rstrip() for line in result.details)
        lines += (f"skip  {printable(path)}: {reason}" for path, reason in self.skipped)
        lines += (
            f"note  {printable(package)}: `seraph-kit validate` finds {counted(errors, 'error')} in this package"
            for package, errors in self.invalid
        )
        return "\n".join([*lines, "", self.summary]).lstrip("\n") + "\n"

    def markdown(self) -> str:
        failures = (f"{markdown_text.code(each.title)}\n\n{markdown_text.fenced(each.reason)}" for each in self.failed)
        skips = (f"Skipped {markdown_text.code(printable(path))}: {reason}." for path, reason in self.skipped)
        return "\n\n".join(["### Workflow cases", self.summary, *failures, *skips]) + "\n"

    def junit(self) -> str:
        results = self.results or (CaseResult("seraph-kit", ".", 1, "no case was run", (_NO_CASE,)),)
        root = Element("testsuites", junit.totals("seraph-kit test", [result.ok for result in results]))
        for package, group in groupby(results, key=lambda result: result.package):
            own = list(group)
            suite = SubElement(root, "testsuite", junit.totals(package, [result.ok for result in own]))
            for result in own:
                file, name = printable(result.file), printable(result.name or result.file)
                case = SubElement(suite, "testcase", classname=file, name=name, file=file, line=str(result.line))
                if not result.ok:
                    SubElement(case, "failure", message=f"{result.title} failed").text = result.reason
        return junit.as_xml(root)
