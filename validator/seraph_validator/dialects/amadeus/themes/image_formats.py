"""Whether a PNG or JPEG file is whole, and its width and height. No pixel is kept."""

import re
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_SIGNATURES = {"PNG": b"\x89PNG\r\n\x1a\n", "JPEG": b"\xff\xd8\xff", "GIF": b"GIF8", "BMP": b"BM"}

# PNG colour type: (samples in a pixel, bit depths allowed).
_PNG_LAYOUTS = {0: (1, (1, 2, 4, 8, 16)), 2: (3, (8, 16)), 3: (1, (1, 2, 4, 8)), 4: (2, (8, 16)), 6: (4, (8, 16))}
# Each pass of an interlaced PNG: first column, first row, column step, row step.
_ADAM7 = ((0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2))
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_JPEG_SCAN, _JPEG_END, _JPEG_TABLES = 0xDA, 0xD9, 0xDB
_MOST_PARTS = 100_000  # chunks or segments; an encoder writes a few thousand at most


class ImageError(ValueError):
    """A file that cannot be decoded. The message completes "The image cannot be decoded: ..."."""


class Size(NamedTuple):
    width: int
    height: int


def format_for_name(name: str) -> str | None:
    """The format that a file's suffix promises, if a Host takes it."""
    stem, _, suffix = name.rpartition("/")[2].rpartition(".")
    return FORMATS.get(f".{suffix.lower()}") if stem else None


def format_of(data: bytes) -> str | None:
    """The format that a file's first bytes announce."""
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "WebP"
    return next((name for name, signature in _SIGNATURES.items() if data.startswith(signature)), None)


def measure(data: bytes, max_side: int) -> Size:
    """The size of a valid image; raises `ImageError` otherwise. One larger than `max_side` is not decompressed."""
    kind = format_of(data)
    if kind not in FORMATS.values():
        raise ImageError("it is neither PNG nor JPEG")
    try:
        size = _measure_png(data, max_side) if kind == "PNG" else _measure_jpeg(data)
    except struct.error:
        raise ImageError("the file is cut short") from None
    except zlib.error:
        raise ImageError("its pixel data is damaged") from None
    if 0 in size:
        raise ImageError("its width or height is zero")
    return size


def _png_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = len(_SIGNATURES["PNG"])
    for _ in range(_MOST_PARTS):
        length, name = struct.unpack_from(">I4s", data, start)
        end = start + 8 + length
        (checksum,) = struct.unpack_from(">I", data, end)
        # Decoders skip a damaged chunk if it is optional, which a lower-case first letter marks.
        if not name[:1].islower() and zlib.crc32(data[start + 4 : end]) != checksum:
            raise ImageError("a checksum is wrong, so the file was damaged after it was saved")
        if name == b"IEND":
            return
        yield name, data[start + 8 : end]
        start = end + 4
    raise ImageError(f"it has more than {_MOST_PARTS:,} chunks")


def _measure_png(data: bytes, max_side: int) -> Size:
    chunks = _png_chunks(data)
    name, header = next(chunks, (b"", b""))
    if name != b"IHDR" or len(header) != 13:
        raise ImageError("it has no PNG header")
    width, height, depth, colour_type, compression, filtering, interlace = struct.unpack(">IIBBBBB", header)
    samples, depths = _PNG_LAYOUTS.get(colour_type, (0, ()))
    if depth not in depths or compression or filtering or interlace > 1:
        raise ImageError("its header describes no valid kind of PNG")
    size = Size(width, height)
    if max(size) <= max_side:
        body = list(chunks)
        if colour_type == 3 and all(name != b"PLTE" for name, _ in body):
            raise ImageError("its palette is missing")
        pixels = b"".join(content for name, content in body if name == b"IDAT")
        _inflate_rows(pixels, _row_lengths(size, samples * depth, interlaced=bool(interlace)))
    return size


def _row_lengths(size: Size, bits: int, *, interlaced: bool) -> Iterator[int]:
    for column, row, column_step, row_step in _ADAM7 if interlaced else ((0, 0, 1, 1),):
        if columns := len(range(column, size.width, column_step)):
            yield from (1 + (columns * bits + 7) // 8 for _ in range(row, size.height, row_step))


def _inflate_rows(pixels: bytes, lengths: Iterator[int]) -> None:
    inflater = zlib.decompressobj()
    # Fed in pieces, because zlib copies the input that it has not used on every call.
    pieces = (pixels[start : start + 16384] for start in range(0, len(pixels), 16384))
    for length in lengths:
        row = b""
        while len(row) < length:
            piece = inflater.unconsumed_tail or next(pieces, b"")
            more = inflater.decompress(piece, length - len(row))
            if not more and (inflater.eof or not piece):
                raise ImageError("it holds fewer pixels than its header says")
            row += more
        if row[0] > 4:  # each row begins with one of five filter types
            raise ImageError("its pixel data is damaged")


def _measure_jpeg(data: bytes) -> Size:
    # Inside compressed data, FF is followed only by 00 or by a restart marker.
    next_marker = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]").search
    size = None
    seen = set()
    position = 2
    for _ in range(_MOST_PARTS):
        found = next_marker(data, position)
        if not found:
            raise ImageError("the file is cut short")
        marker = found[0][1]
        if marker == _JPEG_END:
            break
        seen.add(marker)
        if marker in _JPEG_FRAMES and size is None:
            height, width = struct.unpack_from(">HH", data, found.end() + 3)
            size = Size(width, height)
        position = found.end() + struct.unpack_from(">H", data, found.end())[0]
    if size is None or not {_JPEG_SCAN, _JPEG_TABLES} <= seen:
        raise ImageError("it holds no picture")
    return size
