"""Five-field cron expressions: the usual ones, and those of Seraph's scheduled jobs."""

import re
from typing import NamedTuple


class _Field(NamedTuple):
    label: str
    low: int
    high: int
    words: str = ""

    def number(self, text: str) -> int:
        if text.lower() in self.words.split():
            return self.low + self.words.split().index(text.lower())
        if not _is_number(text) or not self.low <= int(text) <= self.high:
            raise ValueError(f"the {self.label} must be from {self.low} to {self.high}, not `{text}`")
        return int(text)

    def values(self, text: str) -> set[int]:
        return {value for part in text.split(",") for value in self._part(part)}

    def _part(self, part: str) -> range:
        span, slash, step = part.partition("/")
        if slash and not (_is_number(step) and 0 < int(step) <= self.high + 1):
            raise ValueError(f"the step in `{part}` must be from 1 to {self.high + 1}")
        first, dash, last = span.partition("-")
        low = self.low if span == "*" else self.number(first)
        high = self.number(last) if dash else self.high if span == "*" or slash else low
        if self is _WEEKDAY and last.lower() == "sun":
            high = self.high
        if low > high:
            raise ValueError(f"the range `{span}` runs backwards")
        return range(low, high + 1, int(step or 1))


class _JobField(_Field):
    """A field as APScheduler reads it. A step must fit within its span, and no range wraps around."""

    def _part(self, part: str) -> range:
        # What follows a name, a range of names or `last` is ignored.
        if self.label == _DAY.label and part.lower().startswith("last"):
            return range(28, 32)
        if self.words and (names := re.match(r"[a-zA-Z]+(?:-[a-zA-Z]+)?", part)):
            part = names[0]
        elif not re.fullmatch(r"(?:\*|\d+(?:-\d+)?)(?:/\d{1,9})?", part):
            raise ValueError(f"`{part}` is no {self.label}")
        span, slash, step = part.partition("/")
        first, dash, last = span.partition("-")
        low = self.low if span == "*" else self.number(first)
        high = self.number(last) if dash else self.high if span == "*" or slash else low
        if low > high:
            raise ValueError(f"the range `{span}` runs backwards")
        if slash and not 0 < int(step) <= (high or self.high) - low:
            raise ValueError(f"the step in `{part}` does not fit between {low} and {high}")
        return range(low, high + 1, int(step or 1))


_DAY = _Field("day of the month", 1, 31)
_WEEKDAY = _Field("day of the week", 0, 7, "sun mon tue wed thu fri sat")
_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _DAY,
    _Field("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _WEEKDAY,
)
_JOB_FIELDS = (
    *(_JobField(*field) for field in _FIELDS[:-1]),
    _JobField(_WEEKDAY.label, 0, 6, "mon tue wed thu fri sat sun"),
)
_MONTH_LENGTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_SHORTHANDS = ("@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly")


def cron_error(expression: str) -> str | None:
    """Why an expression is not a cron schedule that can fire; None when it is one."""
    if expression.strip() in _SHORTHANDS:
        return None
    parts = expression.split()
    if len(parts) != len(_FIELDS):
        return f"it has {len(parts)} field{'' if len(parts) == 1 else 's'} instead of 5"
    try:
        _, _, days, months, _ = (field.values(part) for field, part in zip(_FIELDS, parts, strict=True))
    except ValueError as error:
        return str(error)
    return _missing_day(days, months) if parts[-1] == "*" else None


def job_field_error(position: int, text: str) -> str | None:
    """Why the scheduler refuses one field of a job's expression."""
    try:
        _JOB_FIELDS[position].values(text)
    except ValueError as error:
        return str(error)
    return None


def why_job_never_runs(fields: list[str]) -> str | None:
    """For five fields that the scheduler accepts."""
    return _missing_day(_JOB_FIELDS[2].values(fields[2]), _JOB_FIELDS[3].values(fields[3]))


def _missing_day(days: set[int], months: set[int]) -> str | None:
    if all(min(days) > _MONTH_LENGTHS[month - 1] for month in months):
        return f"none of its months has a day {min(days)}"
    return None


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10
