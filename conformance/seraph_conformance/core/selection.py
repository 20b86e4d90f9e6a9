"""Choosing requirements: the groups that a target claims, and the words that `-k` and `-m` know."""

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pytest

from seraph_conformance.core.requirements import Requirement, Suite
from seraph_validator.core.wording import quote

LEVELS = ("must", "should")


def slug(name: str) -> str:
    """A group's name as it is typed in options: `bad input` is `bad-input`."""
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


@dataclass(frozen=True)
class Claim:
    """The groups that the target is said to meet."""

    groups: frozenset[str] | None = None
    """None for all of them."""

    def covers(self, requirement: Requirement) -> bool:
        return self.groups is None or slug(requirement.group) in self.groups


def read_claim(config: pytest.Config, suites: Iterable[Suite]) -> Claim:
    values: Sequence[str] | None = config.getoption("--conformance-groups")
    if values is None:
        return Claim()
    requirements = [each for suite in suites for each in suite.requirements() if suite.applies(config, each)]
    groups = list(dict.fromkeys(slug(each.group) for each in requirements))
    choices = f"The groups are: {', '.join(groups)}"
    names = [name.strip() for value in values for name in value.split(",") if name.strip()]
    if not names:
        raise pytest.UsageError(f"--conformance-groups names no group. {choices}")
    for name in names:
        if slug(name) not in groups:
            by_prefix = [slug(each.group) for each in requirements if each.prefix == name.upper()]
            close = by_prefix or difflib.get_close_matches(slug(name), groups, n=1)
            hint = f" Did you mean {quote(close[0])}?" if close else ""
            raise pytest.UsageError(f"--conformance-groups: there is no group {quote(name)}.{hint} {choices}")
    return Claim(frozenset(map(slug, names)))


class Labels:
    """Marks each check with its group and its level, and makes those words exact in `-k` and `-m`."""

    def __init__(self) -> None:
        self._prefixes: set[str] = set()
        self._names: set[str] = set()

    def add(self, item: pytest.Item, requirement: Requirement) -> None:
        self._prefixes.add(requirement.prefix)
        for name in {slug(requirement.group), *LEVELS} - self._names:
            item.config.addinivalue_line("markers", f"{name}: a group or level of conformance requirements")
            self._names.add(name)
        for name in (slug(requirement.group), requirement.level.lower()):
            item.add_marker(name)
            item.extra_keyword_matches.add(_keyword(name))

    def narrow(self, config: pytest.Config) -> None:
        """pytest's `-k` ignores case and matches any part of a name, so `VAL` would be found in `approval` too."""
        names = {spelling: name for name in self._names for spelling in (name, name.replace("-", "_"))}
        names |= {level.upper(): level for level in LEVELS}
        keywords = {spelling: _keyword(name) for spelling, name in names.items()}
        keywords |= {prefix: f"test_{prefix}-" for prefix in self._prefixes}
        config.option.keyword = _with_words_replaced(config.option.keyword, keywords)
        config.option.markexpr = _with_words_replaced(config.option.markexpr, names)


def _keyword(name: str) -> str:
    return f"[label:{name}]"


def _with_words_replaced(expression: str, words: Mapping[str, str]) -> str:
    return re.sub(r"[^\s()]+", lambda word: words.get(word[0], word[0]), expression)
