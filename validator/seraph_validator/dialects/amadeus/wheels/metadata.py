"""Reading a wheel: its layout, and its `.dist-info` folder."""

import configparser
import re
from collections.abc import Iterator

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.limits import KIB, MIB
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model.package import Layout
from seraph_validator.dialects.amadeus.model.protocol import ENTRY_POINT_GROUP
from seraph_validator.dialects.amadeus.rules import archives as rules
from seraph_validator.dialects.amadeus.wheels import USE_A_BACK_END, Distribution, EntryPoints, PlacedText, find_text
from seraph_validator.dialects.amadeus.wheels.archive import Archive

_MOST_INI_LINES = 5000


def read_wheel(context: Context, archive: Archive, layout: Layout) -> Distribution:
    """Report what is wrong with the wheel as a wheel, and return what its metadata says."""
    context.report_all(_check_layout(archive, layout))
    folders = info_folders(archive)
    if len(folders) != 1:
        found = f"several: {series(folders, 'and', most=3)}" if folders else "none"
        message = f"a wheel needs one `.dist-info/METADATA`, and this has {found}"
        context.report(Diagnostic(rules.WHEEL_METADATA, Place(""), message, USE_A_BACK_END))
        return Distribution()
    folder = folders[0]
    distribution = Distribution()
    try:
        distribution = _read_metadata(context, context.text(f"{folder}/METADATA", MIB))
    except ReadError as error:
        context.report(error.diagnostic)
    try:
        return _with_entry_points(distribution, context, archive, folder)
    except ReadError as error:
        context.report(error.diagnostic)
        return distribution


def info_folders(archive: Archive) -> list[str]:
    return [name.removesuffix("/METADATA") for name in archive.names() if name.endswith(".dist-info/METADATA")]


def headers(text: Text) -> dict[str, list[PlacedText]]:
    """The fields of `METADATA` or `WHEEL`, by lower-case name. They end at the first line that is no field."""
    fields: dict[str, list[PlacedText]] = {}
    field = re.compile(r"([!-9;-~]+):[ \t]*(.*(?:\n[ \t].*)*)\n?")
    position = 0
    while not text.has_byte_order_mark and (match := field.match(text.content, position)):
        fields.setdefault(match[1].lower(), []).append(PlacedText(match[2], text.at(*match.span(2))))
        position = match.end()
    return fields


def _check_layout(archive: Archive, layout: Layout) -> Iterator[Diagnostic]:
    if others := [name for name in archive.manifests() if name != layout.manifest]:
        message = f"a wheel may hold one manifest, and this has another at {quote(layout.manifest)}"
        yield Diagnostic(
            rules.ARCHIVE_LAYOUT, Place(others[0]), message, "leave this one out of the wheel, or rename it"
        )
    if not (layout.directory.isidentifier() and layout.directory.isascii()):
        message = "the manifest must lie directly inside a top-level import package, whose name is an ASCII identifier"
        hint = "have the build put it at `my_package/amadeus-extension.json`, without `src` or hyphens in the path"
        yield Diagnostic(rules.ARCHIVE_LAYOUT, Place(layout.manifest), message, hint)


def _read_metadata(context: Context, text: Text) -> Distribution:
    fields = headers(text)
    first = {key: values[0] for key, values in fields.items() if values[0].text}
    if absent := [key for key in ("Name", "Version") if key.lower() not in first]:
        message = f"`METADATA` has no {series(absent)}"
        context.report(Diagnostic(rules.WHEEL_METADATA, Place(text.name), message, USE_A_BACK_END))
    name = first["name"].text if "name" in first else None
    return Distribution(name, first.get("version"), first.get("requires-python"), fields.get("requires-dist", []))


def _with_entry_points(distribution: Distribution, context: Context, archive: Archive, folder: str) -> Distribution:
    name = f"{folder}/entry_points.txt"
    if others := [
        other for other in archive.names() if other.endswith(".dist-info/entry_points.txt") and other != name
    ]:
        message = f"a wheel may have one `entry_points.txt`, beside `METADATA` in {quote(folder)}"
        raise ReadError(rules.ENTRY_POINT, Place(others[0]), message, USE_A_BACK_END)
    if "entry_points.txt" not in archive.listing(folder):
        return distribution._replace(entry_points=EntryPoints([], Place("")))
    text = context.text(name, 256 * KIB)
    if text.has_byte_order_mark:
        context.report(text.byte_order_mark("a Host cannot read it")._replace(fix=None))
        return distribution
    groups = _parse_ini(text)
    group = groups.get(ENTRY_POINT_GROUP, {})
    start = max(0, text.content.find(f"[{ENTRY_POINT_GROUP}]")) + len(ENTRY_POINT_GROUP)
    entries = []
    for key, value in group.items():
        entries.append((find_text(text, key, start), find_text(text, value, text.content.find(key, start) + len(key))))
        start = entries[-1][0].place.end or start
    scripts = (
        find_text(text, value, text.content.find(f"[{heading}]"))
        for heading in ("console_scripts", "gui_scripts")
        for value in groups.get(heading, {}).values()
    )
    return distribution._replace(entry_points=EntryPoints(entries, Place(name)), scripts=tuple(scripts))


def _parse_ini(text: Text) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    # The parser's time grows with the square of a line's length, and of the number of bad lines.
    lines = [line[:1000] for line in text.content.split("\n")]
    if sum(map(bool, lines)) > _MOST_INI_LINES:
        message = f"`entry_points.txt` has more than the limit of {_MOST_INI_LINES:,} lines"
        raise ReadError(common.LIMIT_EXCEEDED, Place(text.name), message, "remove the entry points that nothing uses")
    try:
        parser.read_file(lines)
    except configparser.Error as error:
        number = getattr(error, "lineno", None) or getattr(error, "errors", [(1,)])[0][0]
        start = sum(len(line) + 1 for line in text.content.split("\n")[: number - 1])
        is_repeat = isinstance(error, configparser.DuplicateOptionError | configparser.DuplicateSectionError)
        message = "this line of `entry_points.txt` " + ("repeats an earlier name" if is_repeat else "is not valid INI")
        raise ReadError(rules.ENTRY_POINT, text.at(*text.line_around(start)), message, USE_A_BACK_END) from None
    if parser.defaults():
        message = "`entry_points.txt` has a `[DEFAULT]` section, whose entries would join every group"
        raise ReadError(rules.ENTRY_POINT, find_text(text, "[DEFAULT]").place, message, "remove the section")
    return {section: dict(parser[section]) for section in parser.sections()}
