"""How a change alters the settings and their baseline, and whether that lets more through."""

import json
import os
import posixpath
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from seraph_validator import catalogue, dialects
from seraph_validator.commands.diff.policy import Policy, host_covers
from seraph_validator.commands.gate.coverage import is_within
from seraph_validator.core.credentials import mask
from seraph_validator.core.files.paths import relative_path
from seraph_validator.core.wording import counted, quote, series
from seraph_validator.settings.baseline import BaselineEntry, read_baseline
from seraph_validator.settings.reading import path_in, read

_SEVERITIES = ("off", "note", "warning", "error")
_DEFAULTS = {"paths": ["."], "profile": "runtime", "strict": False, "version": 1}


class Settings(NamedTuple):
    """The settings that one checkout has."""

    name: str | None
    """Their file, from the checkout's root."""
    table: dict[str, Any]
    baseline: Counter[BaselineEntry]

    @classmethod
    def read(cls, root: Path, file: str | None) -> "Settings":
        """Raises `UsageError` if the file, or the baseline that it names, is not sound."""
        if file is None:
            return cls(None, {}, Counter())
        table = read(file)
        baseline = path_in(os.path.dirname(file), table["baseline"]) if "baseline" in table else None
        name = relative_path(file, root)
        return cls(name, table, read_baseline(baseline) if baseline else Counter())


class SettingsChange(NamedTuple):
    file: str
    text: str
    loosens: bool


def settings_changes(old: Settings, new: Settings) -> list[SettingsChange]:
    """Those that loosen come first."""
    file = new.name or old.name or ""
    found = []
    if old.name and new.name and old.name != new.name:
        # Its patterns start elsewhere, and whatever protects the old file does not protect this one.
        found.append(SettingsChange(file, f"{quote(new.name, 200)} takes the place of {quote(old.name, 200)}.", True))
    for key in dict.fromkeys([*old.table, *new.table]):
        before, after = (side.table.get(key, _DEFAULTS.get(key)) for side in (old, new))
        if before != after:
            # A setting of which nothing is known may loosen anything.
            loosens = _LOOSENS.get(key, lambda before, after: True)(before, after)
            found.append(SettingsChange(file, mask(_describe(key, before, after)), loosens))
    for verb, entries in (("gains", new.baseline - old.baseline), ("loses", old.baseline - new.baseline)):
        if entries:
            rules = series(sorted({entry.rule for entry in entries}), "and", most=5)
            text = f"The baseline {verb} {counted(entries.total(), 'finding')}, of {rules}."
            found.append(SettingsChange(file, text, verb == "gains"))
    return sorted(found, key=lambda change: not change.loosens)


def _describe(key: str, before: Any, after: Any) -> str:
    if not isinstance(before or after, list | dict):
        was, now = ("nothing" if value is None else quote(_written(value)) for value in (before, after))
        return f"`{key}` changes from {was} to {now}."
    old, new = list(_items(before)), list(_items(after))
    gained, lost = [each for each in new if each not in old], [each for each in old if each not in new]
    clauses = [f"{verb} {series(items, 'and')}" for verb, items in (("gains", gained), ("loses", lost)) if items]
    return f"`{key}` {', and '.join(clauses) or 'is rearranged'}."


def _items(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from (f"{key} = {_written(each)}" for each in (inner if isinstance(inner, list) else [inner]))
    else:
        yield from map(_written, value or ())


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _drops_a_path(before: list[str], after: list[str]) -> bool:
    kept = [posixpath.normpath(path) for path in after]
    return not all(any(is_within(posixpath.normpath(path), other) for other in kept) for path in before)


def _matches_more(before: list[str] | None, after: list[str] | None) -> bool:
    """Whether patterns may match something new. With an exception among them, their order counts too."""
    before, after = before or [], after or []
    if any(pattern.startswith("!") for pattern in before):
        return before != after[: len(before)] or not all(each.startswith("!") for each in after[len(before) :])
    return any(pattern not in before and not pattern.startswith("!") for pattern in after)


def _ignores_more(before: list[dict[str, Any]] | None, after: list[dict[str, Any]] | None) -> bool:
    def covers(old: dict[str, Any], new: dict[str, Any]) -> bool:
        rules = "rules" not in old or ("rules" in new and set(new["rules"]) <= set(old["rules"]))
        return rules and ("paths" not in old or ("paths" in new and not _matches_more(old["paths"], new["paths"])))

    return not all(any(covers(old, new) for old in before or ()) for new in after or ())


def _lowers_a_severity(before: dict[str, str] | None, after: dict[str, str] | None) -> bool:
    """A rule's findings can be graver than its usual severity, so naming that severity can lower some too."""
    before, after, rules = before or {}, after or {}, catalogue.all_rules()
    for rule in {*before, *after}:
        was, now = (_SEVERITIES.index(side.get(rule, rules[rule].severity)) for side in (before, after))
        if now < was or (now == was and rule not in before and after[rule] != "error"):
            return True
    return False


def _is_laxer_profile(before: str, after: str) -> bool:
    order = ["reference", *(profile for profile in dialects.profiles() if profile != "reference")]
    return order.index(after) < order.index(before)


def _raises_a_budget(before: dict[str, int] | None, after: dict[str, int] | None) -> bool:
    return any((after or {}).get(key, float("inf")) > tokens for key, tokens in (before or {}).items())


def _allows_more(before: dict[str, Any] | None, after: dict[str, Any] | None) -> bool:
    old, new = (Policy.of({"policy": table or {}}) for table in (before, after))
    lists = (old.tools, new.tools), (old.boundaries, new.boundaries), (old.grants, new.grants)
    return (
        any(_adds(*pair) for pair in lists)
        or not all(any(host_covers(wider, host) for wider in old.hosts) for host in new.hosts)
        or new.network > old.network
        or not old.allows_risk(new.max_risk)
    )


def _adds(before: Iterable[str] | None, after: Iterable[str] | None) -> bool:
    return not set(after or ()) <= set(before or ())


_LOOSENS: dict[str, Callable[[Any, Any], bool]] = {
    "baseline": lambda before, after: after is not None,
    "dialect": lambda before, after: after is not None,
    "exclude": _matches_more,
    "ignore": _ignores_more,
    "installed": _adds,
    "paths": _drops_a_path,
    "policy": _allows_more,
    "profile": _is_laxer_profile,
    "prompt-budget": _raises_a_budget,
    "severity": _lowers_a_severity,
    "strict": lambda before, after: not after,
}
