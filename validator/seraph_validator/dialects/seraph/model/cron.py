"""Five-field cron expressions."""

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


_WEEKDAY = _Field("day of the week", 0, 7, "sun mon tue wed thu fri sat")
_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"),
    _WEEKDAY,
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
    if parts[-1] == "*" and all(min(days) > _MONTH_LENGTHS[month - 1] for month in months):
        return f"none of its months has a day {min(days)}"
    return None


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) < 10
