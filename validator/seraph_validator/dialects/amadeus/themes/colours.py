"""The colour and font literals of a theme. They look like CSS, and are a small subset of it."""

from __future__ import annotations

import colorsys
import re
import unicodedata
from typing import NamedTuple

MAX_FONT_LENGTH = 128


class LiteralError(ValueError):
    """A colour or font that the theme contract does not allow. The message says which part is wrong."""


class Colour(NamedTuple):
    """sRGB channels from 0 to 255, and opacity from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1.0

    def __str__(self) -> str:
        red, green, blue = (round(channel) for channel in self[:3])
        if self.alpha == 1:
            return f"#{red:02X}{green:02X}{blue:02X}"
        return f"rgba({red},{green},{blue},{round(self.alpha, 3):g})"

    def towards(self, other: Colour, share: float) -> Colour:
        """The colour part of the way to another, rounded so that it survives being written down."""
        red, green, blue, alpha = (mine + (theirs - mine) * share for mine, theirs in zip(self, other, strict=True))
        return Colour(round(red), round(green), round(blue), round(alpha, 3))


BLACK = Colour(0, 0, 0)
WHITE = Colour(255, 255, 255)


def parse_colour(text: str) -> Colour:
    """Read a colour. Digits of any script are read, as the reference validator reads them; a Host wants ASCII."""
    literal = text.strip().lower()
    if literal.startswith("#"):
        return _parse_hex(literal[1:])
    call = re.fullmatch(r"(rgb|hsl)a?\(([^()]*)\)", literal)
    if not call:
        raise LiteralError("only `#` with hex digits, `rgb()` and `hsl()` are allowed")
    *channels, alpha = _split_arguments(call[2])
    opacity = _component(alpha, "alpha", 1)
    if call[1] == "hsl":
        return Colour(*_from_hsl(*channels), opacity)
    if "," in call[2] and len({channel.endswith("%") for channel in channels}) > 1:
        raise LiteralError("with commas, red, green and blue are all numbers or all percentages")
    red, green, blue = (_component(channel, "each of red, green and blue", 255) for channel in channels)
    return Colour(red, green, blue, opacity)


def _parse_hex(digits: str) -> Colour:
    if len(digits) not in (3, 4, 6, 8) or digits.strip("0123456789abcdef"):
        raise LiteralError("`#` must be followed by 3, 4, 6 or 8 hex digits and nothing else")
    if len(digits) < 6:
        digits = "".join(digit * 2 for digit in digits)
    red, green, blue, alpha = bytes.fromhex(digits.ljust(8, "f"))
    return Colour(red, green, blue, alpha / 255)


def _split_arguments(arguments: str) -> list[str]:
    """Three channels and an alpha."""
    if "," in arguments:
        if "/" in arguments:
            raise LiteralError("commas and `/` cannot be mixed")
        parts = [part.strip() for part in arguments.split(",")]
        if len(parts) not in (3, 4):
            raise LiteralError("it needs three parts, or four with alpha")
        return [*parts, "1"][:4]
    channels, slash, alpha = arguments.partition("/")
    if len(channels.split()) != 3:
        raise LiteralError("it needs three parts, and `/` before any alpha")
    return [*channels.split(), alpha.strip() if slash else "1"]


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)", text) else None


def _component(text: str, name: str, most: int) -> float:
    number = _number(text.removesuffix("%"))
    scale = 100 if text.endswith("%") else most
    if number is None or not 0 <= number <= scale:
        raise LiteralError(f"{name} must be a plain number from 0 to {most}, or 0% to 100%")
    return number if scale == most else number / scale * most


def _from_hsl(hue: str, saturation: str, lightness: str) -> tuple[float, float, float]:
    degrees = _number(hue.removesuffix("deg"))
    if degrees is None:
        raise LiteralError("the hue must be a plain number of degrees")
    shares = []
    for text in (lightness, saturation):
        percent = _number(text[:-1]) if text.endswith("%") else None
        if percent is None or not 0 <= percent <= 100:
            raise LiteralError("saturation and lightness must be percentages from 0% to 100%")
        shares.append(percent / 100)
    red, green, blue = colorsys.hls_to_rgb(degrees % 360 / 360, *shares)
    return red * 255, green * 255, blue * 255


def parse_font(text: str) -> str:
    """The one family that a font token names."""
    if len(text) > MAX_FONT_LENGTH:
        raise LiteralError(f"it is {len(text)} characters long, and the limit is {MAX_FONT_LENGTH}")
    if "," in text:
        raise LiteralError("a list of families is not allowed")
    if any(character not in " -'\"" and unicodedata.category(character)[0] not in "LN" for character in text):
        raise LiteralError("a family's name holds only letters, digits, spaces and hyphens")
    family = text.strip()
    if len(family) > 1 and family[0] == family[-1] and family[0] in "'\"":
        family = family[1:-1]
    if not family:
        raise LiteralError("it names no family")
    if "'" in family or '"' in family:
        raise LiteralError("quotes may only be one matching pair around the name")
    return family
