"""Rules for the layout of a wheel, and the reading of its `.dist-info` folder."""

from __future__ import annotations

import configparser
import os
import re
from typing import TYPE_CHECKING

from seraph_validator.amadeus.distribution import Distribution, EntryPoints, Stated, stated_at
from seraph_validator.amadeus.layout import manifests_in
from seraph_validator.amadeus.protocol import ENTRY_POINT_GROUP, SDK_MODULE
from seraph_validator.engine.limits import KIB, MIB
from seraph_validator.engine.problems import Fault, Place
from seraph_validator.engine.wording import quote, series
from seraph_validator.rules import archives as rules
from seraph_validator.rules import common

if TYPE_CHECKING:
    from seraph_validator.amadeus.layout import Layout
    from seraph_validator.engine.archive import Archive
    from seraph_validator.engine.check import Check
    from seraph_validator.engine.text import Text

_MOST_INI_LINES = 5000
_USE_A_BACK_END = "build the wheel with a standard back end, as `python -m build` does"
_SHADOWED = {
    "sitecustomize": "Python runs at every start-up",
    "usercustomize": "Python runs at every start-up",
    SDK_MODULE: "replaces the Host's SDK",
}


def read_wheel(check: Check, archive: Archive, layout: Layout) -> Distribution:
    """Report what is wrong with the wheel as a wheel, and return what its metadata says."""
    _check_layout(check, archive, layout)
    folders = info_folders(archive)
    if len(folders) != 1:
        found = f"several: {series(folders, 'and', most=3)}" if folders else "none"
        message = f"a wheel needs one `.dist-info/METADATA`, and this has {found}"
        check.report(rules.WHEEL_METADATA, Place(""), message, _USE_A_BACK_END)
        return Distribution()
    folder = folders[0]
    if absent := [name for name in ("WHEEL", "RECORD") if name not in archive.listing(folder)]:
        message = f"{quote(folder)} has no {series(absent)}, without which installers refuse a wheel"
        is_policy = check.options.profile == "amadeus-catalog" and "WHEEL" in absent
        check.report(
            rules.WHEEL_METADATA, Place(""), message, _USE_A_BACK_END, severity=None if is_policy else "warning"
        )
    distribution = Distribution()
    try:
        distribution = _read_metadata(check, check.text(f"{folder}/METADATA", MIB))
    except Fault as fault:
        check.add(fault.problem)
    try:
        return distribution._replace(entry_points=_read_entry_points(check, archive, folder))
    except Fault as fault:
        check.add(fault.problem)
        return distribution


def info_folders(archive: Archive) -> list[str]:
    return [name.removesuffix("/METADATA") for name in archive.names() if name.endswith(".dist-info/METADATA")]


def headers(text: Text) -> dict[str, list[Stated]]:
    """The fields of `METADATA` or `WHEEL`, by lower-case name. They end at the first line that is no field."""
    fields: dict[str, list[Stated]] = {}
    field = re.compile(r"([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)\n?")
    position = 0
    while not text.has_byte_order_mark and (match := field.match(text.content, position)):
        fields.setdefault(match[1].lower(), []).append(Stated(match[2], text.at(*match.span(2))))
        position = match.end()
    return fields


def _check_layout(check: Check, archive: Archive, layout: Layout) -> None:
    if others := [name for name in manifests_in(archive) if name != layout.manifest]:
        message = f"a wheel may hold one manifest, and this has another at {quote(layout.manifest)}"
        check.report(rules.ARCHIVE_LAYOUT, Place(others[0]), message, "leave this one out of the wheel, or rename it")
    if not (layout.directory.isidentifier() and layout.directory.isascii()):
        message = "the manifest must lie directly inside a top-level import package, whose name is an ASCII identifier"
        hint = "have the build put it at `my_package/amadeus-extension.json`, without `src` or hyphens in the path"
        check.report(rules.ARCHIVE_LAYOUT, Place(layout.manifest), message, hint)
    for name in archive.listing(""):
        if effect := _SHADOWED.get(name.removesuffix(".py")):
            message = f"the wheel installs {quote(name)}, which {effect}"
            check.report(rules.SHADOWING_MODULE, Place(name), message, "leave it out of the wheel")


def _read_metadata(check: Check, text: Text) -> Distribution:
    fields = headers(text)
    first = {key: values[0] for key, values in fields.items() if values[0].text}
    if absent := [key for key in ("Name", "Version") if key.lower() not in first]:
        check.report(rules.WHEEL_METADATA, Place(text.name), f"`METADATA` has no {series(absent)}", _USE_A_BACK_END)
    else:
        _check_file_name(check, first["name"].text, first["version"].text)
    name = first["name"].text if "name" in first else None
    return Distribution(name, first.get("version"), first.get("requires-python"), fields.get("requires-dist", []))


def _check_file_name(check: Check, name: str, version: str) -> None:
    from packaging.utils import canonicalize_name, parse_wheel_filename
    from packaging.version import Version

    file_name = os.path.basename(check.root)
    try:
        built = Version(version)
    except ValueError:
        return  # it cannot equal the manifest's either, or no file name could hold it
    try:
        agrees = parse_wheel_filename(file_name[:-4] + ".whl")[:2] == (canonicalize_name(name), built)
    except ValueError:
        agrees = False
    if not agrees:
        message = (
            f"the file's name does not match its metadata ({quote(name)}, {quote(version)}), so installers refuse it"
        )
        usual = f"{canonicalize_name(name).replace('-', '_')}-{built}-py3-none-any.whl"
        hint = f"keep the name that the build gave it, such as {quote(usual)}"
        is_policy = check.options.profile == "amadeus-catalog"
        check.report(rules.WHEEL_FILE_NAME, Place(""), message, hint, severity="error" if is_policy else None)


def _read_entry_points(check: Check, archive: Archive, folder: str) -> EntryPoints:
    name = f"{folder}/entry_points.txt"
    if stray := [other for other in archive.names() if other.endswith(".dist-info/entry_points.txt") and other != name]:
        message = f"a wheel may have one `entry_points.txt`, beside `METADATA` in {quote(folder)}"
        raise Fault(rules.ENTRY_POINT, Place(stray[0]), message, _USE_A_BACK_END)
    if "entry_points.txt" not in archive.listing(folder):
        return EntryPoints([], Place(""))
    text = check.text(name, 256 * KIB)
    group = _parse_ini(text).get(ENTRY_POINT_GROUP, {})
    start = max(0, text.content.find(f"[{ENTRY_POINT_GROUP}]")) + len(ENTRY_POINT_GROUP) * bool(group)
    entries = []
    for key, value in group.items():
        entries.append((stated_at(text, key, start), stated_at(text, value, text.content.find(key, start) + len(key))))
        start = entries[-1][0].place.end or start
    return EntryPoints(entries, Place(name))


def _parse_ini(text: Text) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    if text.has_byte_order_mark:
        problem = text.byte_order_mark("a Host cannot read it")
        raise Fault(problem.rule, problem.place, problem.message, problem.hint)
    # The parser's time grows with the square of a line's length, and of the number of bad lines.
    lines = [line[:1000] for line in text.content.split("\n")]
    if sum(map(bool, lines)) > _MOST_INI_LINES:
        message = f"`entry_points.txt` has more than the limit of {_MOST_INI_LINES:,} lines"
        raise Fault(common.LIMIT_EXCEEDED, Place(text.name), message, "remove the entry points that nothing uses")
    try:
        parser.read_file(lines)
    except configparser.Error as error:
        number = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
        start = sum(len(line) + 1 for line in text.content.split("\n")[: number - 1])
        is_repeat = isinstance(error, configparser.DuplicateOptionError | configparser.DuplicateSectionError)
        message = "this line of `entry_points.txt` " + ("repeats an earlier name" if is_repeat else "is not valid INI")
        raise Fault(rules.ENTRY_POINT, text.at(*text.line_around(start)), message, _USE_A_BACK_END) from None
    if parser.defaults():
        message = "`entry_points.txt` has a `[DEFAULT]` section, whose entries would join every group"
        raise Fault(rules.ENTRY_POINT, stated_at(text, "[DEFAULT]").place, message, "remove the section")
    return {section: dict(parser[section]) for section in parser.sections()}
