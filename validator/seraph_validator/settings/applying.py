"""What the settings mean for a run."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from seraph_validator.core.diagnostics.rules import UNCHECKED
from seraph_validator.core.files.paths import relative_path
from seraph_validator.core.wording import quote
from seraph_validator.options import Options
from seraph_validator.results import Finding, Severity
from seraph_validator.settings.reading import path_in, read, refuse


def apply(file: str, source: str, paths: Sequence[str]) -> tuple[list[str], Options, str | None]:
    """The targets, the options, and the path of the baseline, which is not read yet."""
    settings = read(file, source)
    folder = os.path.dirname(os.path.abspath(file))

    def located(key: str) -> list[str]:
        return [relative_path(path_in(folder, path)) for path in settings.get(key, ())]

    targets = list(paths) or located("paths") or ["."]
    budgets = {name: int(tokens) for name, tokens in settings.get("prompt-budget", {}).items()}
    options = Options(
        profile=settings.get("profile", "runtime"),
        dialect=settings.get("dialect"),
        seraph_version=settings.get("seraph-version"),
        installed=tuple(located("installed")),
        strict=settings.get("strict", False),
        filters=_Filters(file, settings, targets),
        package_prompt_budget=budgets.get("package"),
        tree_prompt_budget=budgets.get("tree"),
    )
    return targets, options, path_in(folder, settings["baseline"]) if "baseline" in settings else None


class _Patterns:
    """Patterns in the style of .gitignore, which start from the folder of the settings file."""

    def __init__(self, file: str, patterns: Sequence[str]) -> None:
        from pathspec import GitIgnoreSpec

        self._folder = os.path.realpath(os.path.dirname(file))
        # `./packs` and `packs\old` are how people write paths, and git would match nothing with them.
        patterns = [re.sub(r"\\(?=\w)", "/", pattern) for pattern in patterns]
        patterns = [pattern[1:] if pattern.startswith("./") else pattern for pattern in patterns]
        for pattern in patterns:
            try:
                GitIgnoreSpec.from_lines([pattern])
            except (ValueError, re.error):
                refuse(file, f"{quote(pattern)} is not a pattern; write it as in .gitignore, with `/` between folders")
        self._spec = GitIgnoreSpec.from_lines(patterns)

    def match(self, path: str) -> bool:
        for resolve in (os.path.abspath, os.path.realpath):
            full = PurePath(resolve(path))
            if full.parent.is_relative_to(self._folder):
                return self._spec.match_file(full.relative_to(self._folder).as_posix() + "/" * os.path.isdir(path))
        return False


class _Filters:
    def __init__(self, file: str, settings: dict[str, Any], targets: Sequence[str]) -> None:
        def patterns(table: dict[str, Any], key: str) -> _Patterns | None:
            return _Patterns(file, table[key]) if table.get(key) else None

        self._excluded = patterns(settings, "exclude")
        # Whoever names an excluded folder wants it checked.
        self._wanted = [os.path.abspath(path) for path in targets if self._excluded and self._excluded.match(path)]
        self._severities: dict[str, Any] = settings.get("severity", {})
        self._ignored = [(entry.get("rules"), patterns(entry, "paths")) for entry in settings.get("ignore", ())]

    def excludes(self, path: str) -> bool:
        if self._excluded is None or not self._excluded.match(path):
            return False
        return not any(PurePath(os.path.abspath(path)).is_relative_to(target) for target in self._wanted)

    def severity(self, finding: Finding) -> Severity | None:
        if finding.rule in UNCHECKED:
            return finding.severity
        for rules, paths in self._ignored:
            if (rules is None or finding.rule in rules) and (paths is None or paths.match(finding.file)):
                return None
        chosen = self._severities.get(finding.rule, finding.severity)
        return None if chosen == "off" else chosen
