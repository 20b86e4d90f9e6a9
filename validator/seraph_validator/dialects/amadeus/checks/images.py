"""Rules for the icon and for themes' backgrounds."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.core import wording
from seraph_validator.core.diagnostics import Diagnostic, ReadError, Route
from seraph_validator.core.limits import MIB
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.paths import follow
from seraph_validator.dialects.amadeus.rules import themes as theme_rules
from seraph_validator.dialects.amadeus.themes import image_formats

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.dialects.amadeus.model.manifest import Manifest


class Picture(NamedTuple):
    """An image that the manifest names, and its limits."""

    route: Route
    path: str
    noun: str
    code: str
    max_bytes: int
    max_side: int


def _pictures(manifest: Manifest) -> Iterator[Picture]:
    if icon := manifest.get("icon"):
        yield Picture(("icon",), icon, "an icon", "P5.package_icon", MIB, 1024)
    for route, theme in manifest.contributions("theme"):
        if image := theme.get("background", {}).get("image"):
            yield Picture((*route, "background", "image"), image, "a background", "P4.theme_image", 8 * MIB, 4096)


def check_picture_names(manifest: Manifest) -> None:
    for picture in _pictures(manifest):
        if not image_formats.format_for_name(picture.path):
            message = f"{picture.noun} must be a `.png`, `.jpg` or `.jpeg` file, and {quote(picture.path)} is not"
            _report_picture(manifest, picture, message, "convert it to PNG or JPEG", picture.code)


def check_pictures(manifest: Manifest) -> None:
    seen: dict[tuple[str, int], tuple[str, str, str | None] | None] = {}
    for picture in _pictures(manifest):
        name = image_formats.format_for_name(picture.path) and follow(
            manifest, picture.route, picture.path, "file", picture.code
        )
        if not name:
            continue
        try:
            if (name, picture.max_side) not in seen:
                seen[name, picture.max_side] = _picture_fault(manifest, picture, name)
        except ReadError as error:
            manifest.context.report(
                error.diagnostic.with_upstream(None if manifest.layout.is_archive else picture.code)
            )
        else:
            if found := seen[name, picture.max_side]:
                _report_picture(manifest, picture, *found)


def _picture_fault(manifest: Manifest, picture: Picture, name: str) -> tuple[str, str, str | None] | None:
    """Message, hint and upstream code."""
    shown, files = quote(picture.path), manifest.context.files
    if (size := files.size(name)) > picture.max_bytes:
        message = f"{shown} has {size:,} bytes, and the limit for {picture.noun} is {wording.size(picture.max_bytes)}"
        return message, "scale it down, or compress it more", picture.code
    data = files.read(name, picture.max_bytes)
    promised, actual = image_formats.format_for_name(name), image_formats.format_of(data)
    if actual != promised:
        message = f"{shown} is named as {promised}, but " + (f"holds {actual}" if actual else "holds no such image")
        return message, f"save it as {promised}: renaming a file does not convert it", picture.code
    if manifest.context.options.reference:
        return None
    try:
        width, height = image_formats.measure(data, picture.max_side)
    except image_formats.ImageError as error:
        return f"{shown} cannot be decoded: {error}", "export the image again", None
    if max(width, height) > picture.max_side:
        message = (
            f"{shown} is {width} by {height} pixels, and the limit for {picture.noun} is {picture.max_side} a side"
        )
        return message, "scale it down", None
    return None


def _report_picture(manifest: Manifest, picture: Picture, message: str, hint: str, code: str | None) -> None:
    manifest.report(Diagnostic(theme_rules.BAD_IMAGE, manifest.at(*picture.route), message, hint, upstream=code))
