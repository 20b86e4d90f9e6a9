"""Matching findings to a baseline. `settings/baseline.py` reads and writes its file."""

import hashlib
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import is_file
from seraph_validator.core.files.paths import is_within, relative_path
from seraph_validator.core.wording import quote
from seraph_validator.options import Baseline, Options
from seraph_validator.results import BaselineEntry, Finding, PackageReport
from seraph_validator.suppression import could_have_fired, never_hidden, profile_has, tree_rules


def entry_for(finding: Finding, folder: str) -> BaselineEntry | None:
    """None for a finding that no baseline may hide.

    Stored baselines depend on this recipe. It leaves out what changes while the mistake stays: positions, list
    indexes, and a message's wording, though not the names that the message quotes.
    """
    if finding.rule in never_hidden() or not finding.identity:
        return None
    # A clash quotes the other package's path, which depends on where the command was run.
    names = [] if finding.rule in tree_rules() else re.findall("`[^`]*`", finding.message)
    parts = [finding.rule, *finding.identity, *(re.sub(r"\[[0-9]+\]", "[]", name) for name in names)]
    digest = hashlib.sha256("\n".join(parts).encode("utf-8", "backslashreplace"))
    return BaselineEntry(path_from(folder, finding.file), finding.rule, digest.hexdigest()[:16])


def path_from(folder: str, path: str) -> str:
    """A linked package keeps the name that it has below the folder, since its real place differs between machines."""
    full = PurePath(os.path.abspath(path))
    if not full.is_relative_to(folder):
        full = PurePath(os.path.realpath(path))
    return relative_path(full, folder)


class Matched(NamedTuple):
    new: list[Finding]
    entries: Counter[BaselineEntry]
    """Those that hid a finding."""


def match(findings: Iterable[Finding], baseline: Baseline) -> Matched:
    """For one package. An entry hides one finding, so a second of the very same kind is new."""
    matched = Matched([], Counter())
    for finding in findings:
        entry = entry_for(finding, baseline.folder)
        if entry and matched.entries[entry] < baseline.entries[entry]:
            matched.entries[entry] += 1
        else:
            matched.new.append(finding)
    return matched


def settled(baseline: Baseline, packages: Sequence[PackageReport], options: Options) -> Iterator[BaselineEntry]:
    """The entries about which a run has the last word: it checked for them, or their files are gone."""
    judged = [package for package in packages if package.dialect]
    # Most packages of a large tree have no entry, and the language server comes here after each edit.
    names = {os.path.normcase(each) for entry in baseline.entries for each in _place(baseline, entry.file).parts}
    owners = (package for package in judged if _may_own(package.path, names, baseline.folder))
    by_root = {_place(baseline, path_from(baseline.folder, package.path)): package for package in owners}
    sizes = Counter(package.target for package in judged)
    targets = {_place(baseline, path_from(baseline.folder, target)) for target in sizes}
    # A package with an error may withhold the name that another would clash with.
    with_errors = {each.target for each in judged for finding in each.findings if finding.severity == "error"}
    for entry in baseline.entries:
        file = _place(baseline, entry.file)
        if owner := next((by_root[place] for place in (file, *file.parents) if place in by_root), None):
            # The rival may lie anywhere in the tree in which the clash was found.
            tree = _place(baseline, baseline.trees.get(entry, entry.file))
            sees_rival = tree.is_relative_to(_place(baseline, path_from(baseline.folder, owner.target)))
            could_clash = sees_rival and sizes[owner.target] > 1 and owner.target not in with_errors
            is_sought = options.profile == baseline.profile or profile_has(options.profile, entry.rule)
            if is_sought and could_have_fired(entry.rule, owner.findings, options, could_clash=could_clash):
                yield entry
        elif not targets.isdisjoint(file.parents) and _is_gone(file) and not is_file(str(file), options.unsaved):
            yield entry


def _may_own(root: str, names: set[str], folder: str) -> bool:
    """A quick look that never wrongly says no. `names` are the parts of the entries' paths."""
    full = os.path.abspath(root)
    return os.path.normcase(os.path.basename(full)) in names or full == folder or not is_within(full, folder)


def _place(baseline: Baseline, path: str) -> PurePath:
    return PurePath(os.path.normpath(os.path.join(baseline.folder, path)))


def _is_gone(file: PurePath) -> bool:
    """A member of an archive is there for as long as the archive is."""
    return not os.path.lexists(file) and not any(map(os.path.isfile, file.parents))


def unused_entries(
    baseline: Baseline, used: Counter[BaselineEntry], packages: Sequence[PackageReport], options: Options
) -> Iterator[Finding]:
    rule, hint = common.UNUSED_BASELINE_ENTRY, "remove the entry, or write the baseline again with `--write-baseline`"
    unused = baseline._replace(entries=baseline.entries - used)
    for entry in settled(unused, packages, options):
        message = f"the entry for {quote(entry.rule)} in {quote(entry.file, 200)} matches no finding"
        for line, _ in baseline.written[entry][used[entry] :]:
            yield Finding(rule.id, rule.severity, message, hint, baseline.file, line, line and 1, line, line and 1)
