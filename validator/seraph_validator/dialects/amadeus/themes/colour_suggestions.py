"""Which colours cause a theme's failing pairs, and the nearest colours that pass.

One bad colour fails dozens of pairs. So the colour whose change would fix the most pairs is changed,
and what still fails is looked at afresh. The suggestions pass when they are all taken together.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from seraph_validator.dialects.amadeus.themes.colours import BLACK, WHITE, Colour
from seraph_validator.dialects.amadeus.themes.palettes import ACCENTS, COLOUR_TOKENS, PAGE, Pair, Palette

_FOREGROUNDS = ("--text", "--muted", "--faint", "--neutral-pill", *ACCENTS)
_HALVINGS = 8
_MOST_ROUNDS = 3 * len(COLOUR_TOKENS)


class Suggestion(NamedTuple):
    token: str
    pair: Pair  # the worst pair that fails because of this colour
    ratio: float
    colour: Colour


class _Option(NamedTuple):
    token: str
    limit: Colour  # as far as the colour can usefully go
    fixes: list[Pair]


def suggest_colours(palette: Palette, own_tokens: Collection[str]) -> list[Suggestion]:
    """One suggestion for each colour that must change. `own_tokens` are those that the theme sets itself."""
    worst_pairs: dict[str, Pair] = {}
    fixed = palette
    for _ in range(_MOST_ROUNDS):
        pairs = fixed.pairs()  # anew each time: a change of accent can change the label's colour
        failing = fixed.failing(pairs)
        if not failing:
            break
        token, limit, affected = max(
            _options(fixed, failing),
            key=lambda option: (len(option.fixes), option.token in own_tokens, option.token in _FOREGROUNDS),
        )
        if affected:
            fixed = _nearest(fixed, token, fixed.colours[token], limit, pairs)
        else:
            # Several colours of one pair are bad, and no single change helps. Move one all the way.
            affected = failing[:1]
            token = next(token for token in (affected[0].text, *affected[0].layers) if _can_move(fixed, token))
            fixed = fixed.with_colour(token, _extreme(fixed, token))
        worst_pairs.setdefault(token, min(affected, key=lambda pair: round(palette.ratio(pair) / pair.needed, 6)))
    for token in worst_pairs:  # later changes may have made an earlier one too large, or needless
        fixed = _nearest(fixed, token, palette.colours[token], fixed.colours[token], pairs)
    changed = (token for token in worst_pairs if fixed.colours[token] != palette.colours[token])
    return [
        Suggestion(token, worst_pairs[token], palette.ratio(worst_pairs[token]), fixed.colours[token])
        for token in changed
    ]


def _extreme(palette: Palette, token: str) -> Colour:
    return BLACK if (token in _FOREGROUNDS) == palette.is_light else WHITE


def _can_move(palette: Palette, token: str) -> bool:
    return token in COLOUR_TOKENS and palette.colours[token] != _extreme(palette, token)


def _uses(pair: Pair, token: str) -> bool:
    return token == pair.text or token in pair.layers


def _limits(palette: Palette, token: str) -> Iterator[Colour]:
    """The smallest kind of change first: a translucent colour keeps its hue if more or less opacity is enough."""
    colour = palette.colours[token]
    if colour.alpha < 1:
        hides_image = token == PAGE and palette.dim is not None
        yield colour.towards(colour._replace(alpha=1 if token in _FOREGROUNDS or hides_image else 0), 1)
    yield _extreme(palette, token)


def _options(palette: Palette, failing: Sequence[Pair]) -> Iterator[_Option]:
    for token in COLOUR_TOKENS:
        affected = [pair for pair in failing if _uses(pair, token)]
        for limit in _limits(palette, token) if affected else ():
            changed = palette.with_colour(token, limit)
            yield _Option(token, limit, [pair for pair in affected if changed.holds(pair)])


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
