"""Checks of themes: token names, colour and font literals, and the contrast of the palette that results."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.spelling import Vocabulary, did_you_mean, proposing
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules import themes as rules
from seraph_validator.dialects.amadeus.rules.manifests import RESERVED_NAME
from seraph_validator.dialects.amadeus.themes.colours import LiteralError, parse_colour, parse_font
from seraph_validator.dialects.amadeus.themes.palettes import (
    COLOUR_TOKENS,
    DARK_BASE,
    FONT_TOKENS,
    GROUNDS,
    LABELS,
    LIGHT_BASE,
    PAGE,
    STATUS_TOKENS,
    Pair,
    Palette,
)

if TYPE_CHECKING:
    from seraph_validator.dialects.amadeus.themes.colour_suggestions import Suggestion

_TOKENS = Vocabulary((*COLOUR_TOKENS, *FONT_TOKENS))
# These take no part in contrast, so a mistake in one leaves the rest of the palette known.
_DECORATIVE = ("--border", "--card-border", "--divider", "--scrollbar", "--shadow-color", "--font")


def check_tokens(manifest: Manifest) -> Iterator[Diagnostic]:
    """All that the reference validator looks at: it knows nothing of contrast."""
    for route, theme in manifest.contributions("theme"):
        yield from _token_errors(manifest, route, theme).values()


def check_themes(manifest: Manifest) -> Iterator[Diagnostic]:
    for route, theme in manifest.contributions("theme"):
        errors = _token_errors(manifest, route, theme)
        yield from errors.values()
        unknown = (name if name in _TOKENS.words else _TOKENS.typo_of(name) for name in errors)
        if all(name is None or name.startswith(_DECORATIVE) for name in unknown) and not any(
            manifest.has_reported_error(*route, *key) for key in (("base",), ("tokens",), ("background", "dim"))
        ):
            valid = {name: text for name, text in theme.get("tokens", {}).items() if name not in errors}
            yield from _check_palette(manifest, route, theme | {"tokens": valid})


def _token_errors(manifest: Manifest, route: Route, theme: dict[str, Any]) -> dict[str, Diagnostic]:
    tokens = theme.get("tokens", {}).items()
    return {name: error for name, text in tokens if (error := _token_error(manifest, (*route, "tokens", name), text))}


def _token_error(manifest: Manifest, route: Route, text: str) -> Diagnostic | None:
    name, key = str(route[-1]), manifest.document.key_at(*route)
    if name.startswith(STATUS_TOKENS):
        message = f"{quote(name)} is reserved: a theme cannot change the Host's status colours"
        return Diagnostic(RESERVED_NAME, key, message, "remove it", upstream="T1.reserved_token")
    if name not in _TOKENS.words:
        meant = _TOKENS.typo_of(name)
        hint, fix = f"remove it; the tokens are {series(_TOKENS.words, 'and', most=25)}", None
        if meant and not manifest.document.node(*route[:-1], meant):
            hint = did_you_mean(name, meant)
            fix = manifest.document.rewrite(route, meant, f"renamed {quote(name)} to {quote(meant)}", key=True)
        message = f"{quote(name)} is not a theme token"
        return Diagnostic(rules.UNKNOWN_TOKEN, key, message, hint, upstream="T1.unknown_token", fix=fix)
    return _literal_error(manifest, route, text, is_font=name in FONT_TOKENS)


def _literal_error(manifest: Manifest, route: Route, text: str, *, is_font: bool) -> Diagnostic | None:
    place = manifest.at(*route)
    hint = (
        "name one installed family, such as `Noto Sans`" if is_font else "write it as `#1A2B3C` or `rgba(26,43,60,0.5)`"
    )
    try:
        parse_font(text) if is_font else parse_colour(text)
    except LiteralError as error:
        message = f"{quote(text)} is not a {'font' if is_font else 'colour'} that a theme may use: {error}"
        return Diagnostic(rules.THEME_LITERAL, place, message, hint, upstream="T2.css_input")
    if not is_font and any(character.isdigit() and not character.isascii() for character in text):
        message = f"{quote(text)} has digits that are not ASCII, which a Host refuses"
        return Diagnostic(rules.THEME_LITERAL, place, message, proposing(text, parse_colour(text)))
    return None


def _check_palette(manifest: Manifest, route: Route, theme: dict[str, Any]) -> Iterator[Diagnostic]:
    palette, tokens = Palette.of(theme), (*route, "tokens")
    for surface in palette.translucent_surfaces():
        # What the author saw is the surface over the page, and the rest is checked as if that had been written.
        colour = palette.colours[surface]
        opaque = palette.colours[PAGE].towards(colour, colour.alpha)._replace(alpha=1)
        message = f"{quote(surface)} is translucent, and a Host needs opaque surfaces"
        hint = proposing(theme["tokens"].get(surface), opaque)
        yield Diagnostic(rules.TRANSLUCENT_SURFACE, manifest.at(*tokens, surface), message, hint)
        palette = palette.with_colour(surface, opaque)
    if not palette.failing(palette.pairs()):
        return
    if sum(not palette.suits_base(ground) for ground in GROUNDS) > 1:
        look, other = ("dark", DARK_BASE) if palette.is_light else ("light", LIGHT_BASE)
        message = f"the page and surfaces are too {look} for the base {quote(palette.base)}, which a Host refuses"
        hint = proposing(palette.base, other, f"a {look} theme needs the base {quote(other)}")
        yield Diagnostic(rules.WRONG_BASE, manifest.at(*route, "base"), message, hint)
        return
    yield from _check_contrast(manifest, tokens, palette, theme["tokens"])


def _check_contrast(manifest: Manifest, route: Route, palette: Palette, own: dict[str, str]) -> Iterator[Diagnostic]:
    from seraph_validator.dialects.amadeus.themes.colour_suggestions import suggest_colours

    found = suggest_colours(palette, own)
    for change in found:
        if change.token in own:
            message, other = _describe_contrast(change, palette), _other_remedy(change.token, palette)
            hint = f"the nearest {quote(change.token)} that passes is {quote(change.colour)}{other}"
            yield Diagnostic(
                rules.LOW_CONTRAST,
                manifest.at(*route, change.token),
                message,
                proposing(own[change.token], change.colour, hint),
            )
    # Leaving colours out is one mistake, however many there are.
    if inherited := [change for change in found if change.token not in own]:
        message = f"with colours inherited from {quote(palette.base)}, {_describe_contrast(inherited[0], palette)}"
        additions = ", ".join(f'"{change.token}": "{change.colour}"' for change in inherited)
        yield Diagnostic(rules.LOW_CONTRAST, manifest.document.key_at(*route), message, f"add `{additions}`")


def _other_remedy(token: str, palette: Palette) -> str:
    if token == PAGE and palette.dim is not None and palette.colours[PAGE].alpha < 1:
        return "" if palette.is_light else "; raising `background.dim` also helps"
    if token in GROUNDS and not palette.suits_base(token):
        return f"; a theme on {quote(palette.base)} must stay {'light' if palette.is_light else 'dark'}"
    return ""


def _describe_contrast(change: Suggestion, palette: Palette) -> str:
    # Rounded down, so that 4.499 does not read as enough.
    ratio = int(change.ratio * 100) / 100
    behind = ", with any picture behind it" if palette.dim is not None and change.pair.layers[0] == PAGE else ""
    return f"{_describe_pair(change.pair)} has a contrast of {ratio:.2f}:1{behind}, and needs {change.pair.needed:g}:1"


def _describe_pair(pair: Pair) -> str:
    text = f"a {pair.text} label" if pair.text in LABELS else quote(pair.text)
    return f"{text} on {' over '.join(quote(layer) for layer in reversed(pair.layers))}"
