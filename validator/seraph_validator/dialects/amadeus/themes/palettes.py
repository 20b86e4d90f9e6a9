"""The tokens that a theme may set, and the two built-in palettes that supply the rest."""

from __future__ import annotations

from functools import cache

from seraph_validator.dialects.amadeus.themes.colours import Colour, parse_colour

LIGHT_BASE = "classic"
DARK_BASE = "wallpaper-slice"

# Token: (value in the light base, value in the dark base).
_SETTABLE = {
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

COLOUR_TOKENS = tuple(_SETTABLE)
FONT_TOKENS = ("--font", "--font-cjk")
STATUS_TOKENS = ("--danger", "--warning", "--success")  # also reserved as prefixes


@cache
def base_colour(base: str, token: str) -> Colour:
    return parse_colour((_SETTABLE.get(token) or _FIXED[token])[base == DARK_BASE])


def base_palette(base: str) -> dict[str, Colour]:
    """Every colour of a base, the fixed status colours included."""
    return {token: base_colour(base, token) for token in (*_SETTABLE, *_FIXED)}
