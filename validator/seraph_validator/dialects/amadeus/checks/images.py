"""Checks of the icon and of themes' backgrounds."""

from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator.core import wording
from seraph_validator.core.diagnostics import Diagnostic, ReadError, Route
from seraph_validator.core.files.stand_ins import stand_in
from seraph_validator.core.limits import MIB
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.paths import check_path, exists
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules.themes import BAD_IMAGE
from seraph_validator.dialects.amadeus.themes import image_formats


class Image(NamedTuple):
    """An image that the manifest names, and its limits."""

    route: Route
    path: str
    noun: str
    code: str
    max_bytes: int
    max_side: int


def _images(manifest: Manifest) -> Iterator[Image]:
    if icon := manifest.get("icon"):
        yield Image(("icon",), icon, "an icon", "P5.package_icon", MIB, 1024)
    for route, theme in manifest.contributions("theme"):
        if path := theme.get("background", {}).get("image"):
            yield Image((*route, "background", "image"), path, "a background", "P4.theme_image", 8 * MIB, 4096)


def check_image_names(manifest: Manifest) -> Iterator[Diagnostic]:
    for image in _images(manifest):
        if not image_formats.format_for_name(image.path):
            message = f"{image.noun} must be a `.png`, `.jpg` or `.jpeg` file, and {quote(image.path)} is not"
            yield Diagnostic(
                BAD_IMAGE, manifest.at(*image.route), message, "convert it to PNG or JPEG", upstream=image.code
            )


def check_image_files(manifest: Manifest) -> Iterator[Diagnostic]:
    errors: dict[tuple[str, int], tuple[str, str, str | None] | None] = {}  # themes may share a large image
    for image in _images(manifest):
        if not image_formats.format_for_name(image.path):
            continue
        if not exists(manifest, image.path, "file"):
            yield from check_path(manifest, image.route, image.path, "file", image.code)
            continue
        name = manifest.installed.path(image.path)
        try:
            if (name, image.max_side) not in errors:
                errors[name, image.max_side] = _image_error(manifest, image, name)
        except ReadError as error:
            yield error.diagnostic.with_upstream(None if manifest.layout.is_archive else image.code)
        if found := errors.get((name, image.max_side)):
            message, hint, code = found
            yield Diagnostic(BAD_IMAGE, manifest.at(*image.route), message, hint, upstream=code)


def _image_error(manifest: Manifest, image: Image, name: str) -> tuple[str, str, str | None] | None:
    """Message, hint and upstream code."""
    shown, files = quote(image.path), manifest.installed
    if (size := files.size(name)) > image.max_bytes:
        message = f"{shown} has {size:,} bytes, and the limit for {image.noun} is {wording.size(image.max_bytes)}"
        return message, "scale it down, or compress it more", image.code
    data = files.read(name, image.max_bytes)
    promised, actual = image_formats.format_for_name(name), image_formats.format_of(data)
    if not actual and (cause := stand_in(data.decode("latin-1"))):
        return f"{shown} is {cause[0]}", cause[1], image.code
    if actual != promised:
        message = f"{shown} is named as {promised}, but " + (f"holds {actual}" if actual else "holds no such image")
        return message, f"save it as {promised}: renaming a file does not convert it", image.code
    try:
        width, height = image_formats.measure(data, image.max_side)
    except image_formats.ImageError as error:
        return f"{shown} cannot be decoded: {error}", "export the image again", None
    if max(width, height) > image.max_side:
        message = f"{shown} is {width} by {height} pixels, and the limit for {image.noun} is {image.max_side} a side"
        return message, "scale it down", None
    return None
