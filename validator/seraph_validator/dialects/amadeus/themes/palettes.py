"""A theme's tokens, the two base palettes, and the contrast that a Host demands of the result.

An image's pixels play no part: text must be readable over anything that could show through `--bg`.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import Any, NamedTuple

from seraph_validator.dialects.amadeus.themes.colours import BLACK, WHITE, Colour, parse_colour

LIGHT_BASE = "classic"
DARK_BASE = "wallpaper-slice"

# Token: (value in the light base, value in the dark base).
SETTABLE = {
    "--bg": ("#F6F7F9", "#061116"),
    "--surface": ("#FFFFFF", "#0A1D22"),
    "--surface-alt": ("#F9FAFB", "#0D252A"),
    "--text": ("#202124", "#D4F8EF"),
    "--muted": ("#667085", "#95C5BA"),
    "--faint": ("#98A2B3", "#659389"),
    "--border": ("#E4E7EC", "rgba(105,230,214,0.20)"),
    "--border-strong": ("#D0D5DD", "rgba(113,255,222,0.38)"),
    "--accent": ("#111827", "#248C7E"),
    "--accent-hover": ("#1F2937", "#2FA996"),
    "--hover": ("#F2F4F7", "rgba(63,181,160,0.11)"),
    "--pressed": ("#EAECF0", "rgba(63,181,160,0.18)"),
    "--selection-bg": ("#E5E7EB", "rgba(84,255,221,0.22)"),
    "--scrollbar": ("#D0D5DD", "rgba(111,213,195,0.23)"),
    "--scrollbar-hover": ("#98A2B3", "rgba(130,238,217,0.42)"),
    "--shadow-color": ("rgba(17,24,39,0.10)", "rgba(0,8,12,0.48)"),
    "--card-border": ("rgba(17,24,39,0.085)", "rgba(105,230,214,0.18)"),
    "--divider": ("rgba(17,24,39,0.075)", "rgba(105,230,214,0.12)"),
    "--subtle-fill": ("rgba(17,24,39,0.045)", "rgba(80,185,156,0.10)"),
    "--selected-fill": ("rgba(17,24,39,0.055)", "rgba(80,185,156,0.16)"),
    "--focus-fill": ("rgba(0,120,212,0.08)", "rgba(84,255,221,0.10)"),
    "--neutral-pill": ("#5F6B7A", "#AAD5CB"),
    "--neutral-pill-bg": ("#EEF1F5", "rgba(69,111,104,0.34)"),
}
_FIXED = {
    "--danger": ("#B42318", "#FF9AA8"),
    "--danger-bg": ("#FEF3F2", "rgba(91,22,35,0.38)"),
    "--warning": ("#5F4B00", "#FFD69A"),
    "--warning-bg": ("#FFF8D9", "rgba(94,62,18,0.38)"),
    "--success": ("#107C10", "#91F0C1"),
    "--success-bg": ("#E8F5E9", "rgba(25,87,65,0.42)"),
}

COLOUR_TOKENS = tuple(SETTABLE)
FONT_TOKENS = ("--font", "--font-cjk")
STATUS_TOKENS = ("--danger", "--warning", "--success")  # also reserved as prefixes

PAGE = "--bg"
SURFACES = ("--surface", "--surface-alt")
GROUNDS = (PAGE, *SURFACES)
FILLS = ("--hover", "--pressed", "--selection-bg", "--subtle-fill", "--selected-fill", "--focus-fill")
ACCENTS = ("--accent", "--accent-hover")
LABELS = {"white": WHITE, "black": BLACK}

_WEIGHTS = (0.2126, 0.7152, 0.0722)
_TOLERANCE = 1e-9
_STEPS = 32  # samples of each channel, where translucent text lies over an image

Span = tuple[float, float]


class Pair(NamedTuple):
    """Text on a stack of colours, listed from the ground up."""

    text: str
    layers: tuple[str, ...]
    needed: float


class Palette(NamedTuple):
    base: str
    colours: Mapping[str, Colour]
    dim: float | None  # None without a background image

    @classmethod
    def of(cls, theme: Mapping[str, Any]) -> Palette:
        """The colours in effect for a theme contribution whose literals are valid."""
        base = {token: _base_colour(theme["base"], token) for token in (*SETTABLE, *_FIXED)}
        own = {token: parse_colour(text) for token, text in theme["tokens"].items() if token in COLOUR_TOKENS}
        return cls(theme["base"], base | LABELS | own, theme.get("background", {}).get("dim"))

    @property
    def is_light(self) -> bool:
        return self.base == LIGHT_BASE

    def with_colour(self, token: str, colour: Colour) -> Palette:
        return self._replace(colours={**self.colours, token: colour})

    def ratio(self, pair: Pair) -> float:
        """The pair's WCAG 2 contrast ratio, where it is lowest."""
        layers = tuple(self.colours[layer] for layer in pair.layers[1:])
        return _lowest_ratio(self.colours[pair.text], self._spans(pair.layers[0]), layers, pair.needed)

    def holds(self, pair: Pair) -> bool:
        return self.ratio(pair) >= pair.needed - _TOLERANCE

    def failing(self, pairs: Iterable[Pair]) -> list[Pair]:
        return [pair for pair in pairs if not self.holds(pair)]

    def pairs(self) -> tuple[Pair, ...]:
        """Every pair that must hold. One label colour, white or black, has to serve on both accents."""
        usual, other = ("white", "black") if self.is_light else ("black", "white")
        label = other if self.failing(_label_pairs(usual)) and not self.failing(_label_pairs(other)) else usual
        return _text_pairs() + _label_pairs(label)

    def suits_base(self, ground: str) -> bool:
        """Whether a ground is as light, or as dark, as the base demands."""
        darkest, lightest = zip(*self._spans(ground), strict=True)
        return _luminance(darkest) >= 0.5 if self.is_light else _luminance(lightest) <= 0.1

    def translucent_surfaces(self) -> list[str]:
        return [surface for surface in SURFACES if self.colours[surface].alpha < 1]

    def _spans(self, ground: str) -> tuple[Span, ...]:
        if ground != PAGE:
            return _ground_spans(self.colours[ground], self.colours[ground], None)
        return _ground_spans(self.colours[PAGE], _base_colour(self.base, PAGE), self.dim)


def _backdrops() -> Iterator[tuple[str, ...]]:
    yield from ((ground,) for ground in GROUNDS)
    yield from ((ground, fill) for fill in FILLS for ground in GROUNDS)


@cache
def _text_pairs() -> tuple[Pair, ...]:
    demands: list[tuple[str, tuple[str, ...], float]] = [
        *((text, (), 4.5) for text in ("--text", "--accent", *STATUS_TOKENS)),
        *((text, (), 3) for text in ("--muted", "--faint")),
        *((status, (f"{status}-bg",), 4.5) for status in STATUS_TOKENS),
        ("--neutral-pill", ("--neutral-pill-bg",), 3),
    ]
    return tuple(Pair(text, backdrop + badge, needed) for text, badge, needed in demands for backdrop in _backdrops())


@cache
def _label_pairs(label: str) -> tuple[Pair, ...]:
    return tuple(Pair(label, (*backdrop, accent), 4.5) for accent in ACCENTS for backdrop in _backdrops())


def _over(top: Colour, channel: int, below: float) -> float:
    return top[channel] * top.alpha + below * (1 - top.alpha)


@lru_cache(maxsize=64)
def _ground_spans(ground: Colour, below: Colour, dim: float | None) -> tuple[Span, ...]:
    """The least and the most that each channel of a ground can be."""
    if dim is None:
        return tuple((_over(ground, channel, below[channel]),) * 2 for channel in range(3))
    brightest = 255 * (1 - dim)
    return tuple((_over(ground, c, 0), max(_over(ground, c, brightest), ground[c])) for c in range(3))


def _linear(channel: float) -> float:
    share = channel / 255
    return share / 12.92 if share <= 0.04045 else float(((share + 0.055) / 1.055) ** 2.4)


def _luminance(channels: Iterable[float]) -> float:
    return sum(weight * _linear(channel) for weight, channel in zip(_WEIGHTS, channels, strict=True))


@lru_cache(maxsize=1024)
def _stacked(spans: tuple[Span, ...], layers: tuple[Colour, ...]) -> tuple[Span, ...]:
    for layer in layers:
        spans = tuple((_over(layer, c, low), _over(layer, c, high)) for c, (low, high) in enumerate(spans))
    return spans


@lru_cache(maxsize=1024)
def _luminances(spans: tuple[Span, ...]) -> Span:
    darkest, lightest = zip(*spans, strict=True)
    return _luminance(darkest), _luminance(lightest)


def _ratio(lighter: float, darker: float) -> float:
    return max(1.0, (lighter + 0.05) / (darker + 0.05))


def _lowest_ratio(text: Colour, ground: tuple[Span, ...], layers: tuple[Colour, ...], needed: float) -> float:
    backdrop = _stacked(ground, layers)
    back_low, back_high = _luminances(backdrop)
    text_low, text_high = _luminances(_stacked(backdrop, (text,)))
    if text.alpha == 1 or back_low == back_high:
        return max(_ratio(text_low, back_high), _ratio(back_low, text_high))
    return _lowest_translucent_ratio(text, backdrop, needed, text_is_lighter=text_low > back_low)


@lru_cache(maxsize=1024)
def _lowest_translucent_ratio(text: Colour, backdrop: tuple[Span, ...], needed: float, text_is_lighter: bool) -> float:
    """Translucent text changes with what lies behind it, so its worst point may be inside the span.

    `lighter - needed * darker` is a sum over the channels, and each channel's worst point is found alone.
    """
    worst = []
    for channel, (low, high) in enumerate(backdrop):
        backs = (low + (high - low) * step / _STEPS for step in range(_STEPS + 1))
        points = ((_over(text, channel, back), back)[:: 1 if text_is_lighter else -1] for back in backs)
        worst.append(min(points, key=lambda point: _linear(point[0]) - needed * _linear(point[1])))
    lighter, darker = zip(*worst, strict=True)
    return _ratio(_luminance(lighter), _luminance(darker))


@cache
def _base_colour(base: str, token: str) -> Colour:
    return parse_colour((SETTABLE.get(token) or _FIXED[token])[base == DARK_BASE])
