"""The steps that look at a whole tree, each left out while all that it depends on is unchanged."""

from collections.abc import Sequence
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic
from seraph_validator.dialects.base import PackageLocation, TreePackage
from seraph_validator.options import Options
from seraph_validator.pipeline import Judge, PackageResult
from seraph_validator.verdicts import Verdict


class _Relations(NamedTuple):
    given: list[object]
    found: list[list[Diagnostic]]
    """For each package."""


class _Verdict(NamedTuple):
    result: PackageResult
    among_neighbours: list[Diagnostic]
    could_clash: bool
    verdict: Verdict


class RememberingJudge(Judge):
    """For one round. It knows the round before, which must have had the same options, and no earlier one."""

    def __init__(self, before: "RememberingJudge | None" = None) -> None:
        self._relations: dict[PackageLocation, _Relations] = {}
        self._verdicts: dict[tuple[str, PackageLocation], _Verdict] = {}
        self._old_relations: dict[PackageLocation, _Relations] = before._relations if before else {}
        self._old_verdicts: dict[tuple[str, PackageLocation], _Verdict] = before._verdicts if before else {}

    def relate(self, packages: Sequence[TreePackage], options: Options) -> None:
        given: list[object] = [
            (location, summary, installed, has_real_neighbour, [*context.diagnostics])
            for location, summary, context, installed, has_real_neighbour in packages
        ]
        key = packages[0].location
        if (old := self._old_relations.get(key)) and old.given == given:
            for package, diagnostics in zip(packages, old.found, strict=True):
                package.context.diagnostics = [*diagnostics]
            self._relations[key] = old
            return
        super().relate(packages, options)
        # What was read from files, such as the digest of a dependency, may change while the summaries stay.
        if not any(package.context.has_opened_files for package in packages):
            self._relations[key] = _Relations(given, [[*package.context.diagnostics] for package in packages])

    def verdict(self, target: str, package: TreePackage, result: PackageResult, could_clash: bool) -> Verdict:
        # It bears only on whether a comment is unused, and it flips with the first error anywhere in the tree.
        could_clash = could_clash and bool(result.ignore_comments)
        key, related = (target, package.location), package.context.diagnostics
        old = self._old_verdicts.get(key)
        if not (old and old.result is result and old.could_clash == could_clash and old.among_neighbours == related):
            old = _Verdict(result, [*related], could_clash, super().verdict(target, package, result, could_clash))
        self._verdicts[key] = old
        return old.verdict
