"""What fixes changed in a text. Unlike `difflib`, it takes linear time when thousands of lines differ."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from seraph_validator.commands.fix.yaml_edits import Edit

_CONTEXT = 3


class Change(NamedTuple):
    """The lines `old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int


def lines_of(text: str) -> list[str]:
    """With their line ends. `splitlines` would also split at characters that end no line in a file."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def changed_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[Change]:
    """Right for any two texts, and short where lines were only changed or added, which is all that a fix does."""
    positions: dict[str, list[int]] = {}
    for index, line in enumerate(new):
        positions.setdefault(line, []).append(index)
    done = at = 0
    while done < len(old) and at < len(new):
        same = positions.get(old[done], [])
        later = bisect_left(same, at)
        if later < len(same) and same[later] <= max(at, done + len(new) - len(old)):
            if same[later] > at:
                yield Change(done, done, at, same[later])
            at = same[later]
        else:
            yield Change(done, done + 1, at, at + 1)
        done, at = done + 1, at + 1
    if done < len(old) or at < len(new):
        yield Change(done, len(old), at, len(new))


def unified_diff(path: str, old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """As `difflib.unified_diff`."""
    hunks: list[list[Change]] = []
    for change in changed_lines(old, new):
        if not hunks or change.start - hunks[-1][-1].end > 2 * _CONTEXT:
            hunks.append([change])
        elif change.start == hunks[-1][-1].end:
            hunks[-1][-1] = hunks[-1][-1]._replace(end=change.end, new_end=change.new_end)
        else:
            hunks[-1].append(change)
    if hunks:
        yield from (f"--- {path}\n", f"+++ {path}\n")
    for hunk in hunks:
        first, last = hunk[0], hunk[-1]
        above, below = min(_CONTEXT, first.start), min(_CONTEXT, len(old) - last.end)
        done = first.start - above
        yield f"@@ -{_range(done, last.end + below)} +{_range(first.new_start - above, last.new_end + below)} @@\n"
        for change in hunk:
            yield from (f" {line}" for line in old[done : change.start])
            yield from (f"-{line}" for line in old[change.start : change.end])
            yield from (f"+{line}" for line in new[change.new_start : change.new_end])
            done = change.end
        yield from (f" {line}" for line in old[done : done + below])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def edits_between(before: str, after: str) -> list[Edit]:
    """In order, without overlap, and without the text that is the same at either end of a changed line."""
    old, new = lines_of(before), lines_of(after)
    offsets, edits = [0, *accumulate(map(len, old))], []
    for change in changed_lines(old, new):
        start, end = offsets[change.start], offsets[change.end]
        gone, come = before[start:end], "".join(new[change.new_start : change.new_end])
        head = _shared(gone, come)
        tail = _shared(gone[head:][::-1], come[head:][::-1])
        edits.append(Edit(start + head, end - tail, come[head : len(come) - tail]))
    return edits


def _shared(one: str, other: str) -> int:
    """How many characters the two have in common at their start."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
