"""Which colours to blame for a theme's failing pairs, and the nearest colours that pass.

One bad colour fails dozens of pairs. So the colour whose change would mend the most pairs is blamed and changed,
and what still fails is looked at afresh. The suggestions pass when they are all taken together.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from seraph_validator.dialects.amadeus.themes.colours import BLACK, WHITE, Colour
from seraph_validator.dialects.amadeus.themes.contrast import ACCENTS, PAGE, Pair, Palette
from seraph_validator.dialects.amadeus.themes.palettes import COLOUR_TOKENS

_INKS = ("--text", "--muted", "--faint", "--neutral-pill", *ACCENTS)
_HALVINGS = 8
_MOST_ROUNDS = 3 * len(COLOUR_TOKENS)


class Repair(NamedTuple):
    token: str
    pair: Pair  # the worst pair that this colour spoils
    ratio: float
    suggestion: Colour


class _Option(NamedTuple):
    token: str
    limit: Colour  # as far as the colour can usefully go
    mended: list[Pair]


def repairs(palette: Palette, own_tokens: Collection[str]) -> list[Repair]:
    """One repair for each colour at fault. `own_tokens` are those that the theme sets itself."""
    blamed: dict[str, Pair] = {}
    mended = palette
    for _ in range(_MOST_ROUNDS):
        pairs = mended.pairs()  # anew each time: a change of accent can change the label's colour
        failing = mended.failing(pairs)
        if not failing:
            break
        token, limit, spoilt = max(
            _options(mended, failing),
            key=lambda option: (len(option.mended), option.token in own_tokens, option.token in _INKS),
        )
        if spoilt:
            mended = _nearest(mended, token, mended.colours[token], limit, pairs)
        else:
            # Several colours of one pair are bad, and no single change helps. Move one all the way.
            spoilt = failing[:1]
            token = next(token for token in (spoilt[0].text, *spoilt[0].layers) if _can_move(mended, token))
            mended = mended.with_colour(token, _extreme(mended, token))
        blamed.setdefault(token, min(spoilt, key=lambda pair: round(palette.ratio(pair) / pair.needed, 6)))
    for token in blamed:  # later changes may have made an earlier one too large, or needless
        mended = _nearest(mended, token, palette.colours[token], mended.colours[token], pairs)
    changed = (token for token in blamed if mended.colours[token] != palette.colours[token])
    return [Repair(token, blamed[token], palette.ratio(blamed[token]), mended.colours[token]) for token in changed]


def _extreme(palette: Palette, token: str) -> Colour:
    return BLACK if (token in _INKS) == palette.is_light else WHITE


def _can_move(palette: Palette, token: str) -> bool:
    return token in COLOUR_TOKENS and palette.colours[token] != _extreme(palette, token)


def _uses(pair: Pair, token: str) -> bool:
    return token == pair.text or token in pair.layers


def _limits(palette: Palette, token: str) -> Iterator[Colour]:
    """The smallest kind of change first: a translucent colour keeps its hue if more or less opacity is enough."""
    colour = palette.colours[token]
    if colour.alpha < 1:
        hides_picture = token == PAGE and palette.dim is not None
        yield colour.towards(colour._replace(alpha=1 if token in _INKS or hides_picture else 0), 1)
    yield _extreme(palette, token)


def _options(palette: Palette, failing: Sequence[Pair]) -> Iterator[_Option]:
    for token in COLOUR_TOKENS:
        spoilt = [pair for pair in failing if _uses(pair, token)]
        for limit in _limits(palette, token) if spoilt else ():
            changed = palette.with_colour(token, limit)
            yield _Option(token, limit, [pair for pair in spoilt if changed.holds(pair)])


def _nearest(palette: Palette, token: str, start: Colour, limit: Colour, pairs: Sequence[Pair]) -> Palette:
    """Move one colour from `start` just far enough to satisfy every pair that `limit` satisfies."""
    best = palette.with_colour(token, limit)
    wanted = [pair for pair in pairs if _uses(pair, token) and best.holds(pair)]
    if all(map(palette.with_colour(token, start).holds, wanted)):
        return palette.with_colour(token, start)
    near, far = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (near + far) / 2
        trial = palette.with_colour(token, start.towards(limit, middle))
        if all(map(trial.holds, wanted)):
            best, far = trial, middle
        else:
            near = middle
    return best
