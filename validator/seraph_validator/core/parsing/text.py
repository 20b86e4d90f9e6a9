"""Bytes to text, and offsets to lines and columns."""

import codecs
import re
from bisect import bisect_right
from functools import cached_property

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.limits import Meter
from seraph_validator.results import DropByteOrderMark

_SAVE_AS_UTF8 = "save the file as UTF-8, without a byte-order mark"
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
)


class Text:
    """A file's characters. `content` has LF line ends and no byte-order mark, so positions are an editor's."""

    def __init__(self, name: str, content: str, meter: Meter | None = None) -> None:
        self.name = name
        self.meter = meter or Meter()
        """That of the file's package. Whoever parses the text adds to it."""
        self.has_byte_order_mark = content.startswith("\ufeff")
        self.content = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        # Known once the file is parsed: its value, and the offsets between which it is YAML.
        self.value: object = None
        self.yaml_span: tuple[int, int] | None = None
        self.is_plain_yaml = False

    def at(self, start: int, end: int | None = None) -> Place:
        return Place(self.name, start, start + 1 if end is None else end)

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_around(self, offset: int) -> tuple[int, int]:
        """The offsets at which the line starts and ends."""
        starts = self._line_starts
        line = bisect_right(starts, offset)
        return starts[line - 1], starts[line] - 1 if line < len(starts) else len(self.content)

    def line_span(self, line: int) -> tuple[int, int]:
        """As `line_around`, for a line's number."""
        return self.line_around(self._line_starts[min(line, len(self._line_starts)) - 1])

    def byte_order_mark(self, consequence: str) -> Diagnostic:
        """For a host that trips on the mark. `consequence` completes "..., so"."""
        message = f"the file begins with a UTF-8 byte-order mark (BOM), so {consequence}"
        return Diagnostic(common.BYTE_ORDER_MARK, self.at(0), message, _SAVE_AS_UTF8, DropByteOrderMark(self.name))

    def require_narrow(self) -> None:
        """UTF-16 without its mark is valid UTF-8, with a NUL beside each letter. Name it, not what it causes."""
        if encoding := _unmarked_wide_encoding(self.content[:32]):
            raise _wide_fault(self.name, encoding)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.content))]


def decode(name: str, data: bytes, meter: Meter | None = None) -> Text:
    """Strict UTF-8, whatever the locale."""
    try:
        return Text(name, data.decode("utf-8"), meter)
    except UnicodeDecodeError as error:
        offset = error.start
    marked = (encoding for mark, encoding in _WIDE_MARKS if data.startswith(mark))
    if encoding := next(marked, None) or _unmarked_wide_encoding(data[:32].decode("latin-1")):
        raise _wide_fault(name, encoding)
    start = len(Text(name, data[:offset].decode("utf-8")).content)
    message = f"the file is not UTF-8: byte 0x{data[offset]:02X} suggests a legacy code page such as Windows-1252"
    raise ReadError(common.NOT_UTF8, Place(name, start, start + 1), message, _SAVE_AS_UTF8)


def decode_for_display(name: str, data: bytes) -> Text:
    """What an editor would show of a file that `decode` refused."""
    encoding = next((encoding for mark, encoding in _WIDE_MARKS if data.startswith(mark)), "utf-8")
    return Text(name, data.decode(encoding, "replace"))


def _unmarked_wide_encoding(opening: str) -> str | None:
    if len(opening) < 4 or not opening.strip("\0") or opening.count("\0") * 5 < len(opening) * 2:
        return None
    return "UTF-32" if "\0\0\0" in opening else "UTF-16"


def _wide_fault(name: str, encoding: str) -> ReadError:
    hint = f"{_SAVE_AS_UTF8} (`>` in Windows PowerShell writes UTF-16)"
    return ReadError(common.NOT_UTF8, Place(name, 0, 0), f"the file is saved as {encoding}, not UTF-8", hint)
