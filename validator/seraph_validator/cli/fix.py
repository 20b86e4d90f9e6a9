"""`validate --fix` and `validate --diff`: save or show the fixed files, and say what was done."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from seraph_validator.cli.common import show
from seraph_validator.commands.fix import Draft, Drafts, FileNote, fix_package
from seraph_validator.commands.fix.line_diff import lines_of, unified_diff
from seraph_validator.core import limits
from seraph_validator.core.credentials import mask_source
from seraph_validator.core.files.writing import write_atomically
from seraph_validator.core.wording import counted, escape_ci_commands, printable
from seraph_validator.options import Options
from seraph_validator.pipeline import Map, check_targets, open_files, validate_targets
from seraph_validator.results import Report

# Spaces and joiners of ordinary text, such as Japanese and emoji, and the byte-order mark. They move no cursor.
_HARMLESS = re.compile("([\t\xa0\xad\u2000-\u200d\u202f\u205f\u2060\u3000\ufeff]|\r?\n)")


def fix_targets(targets: Sequence[str], options: Options, parallel_map: Map, arguments: Namespace) -> Report:
    """The report on what is on disk afterwards."""
    report, results = check_targets(targets, options, parallel_map)
    preview: bool = arguments.diff
    drafts: Drafts = {}
    drafts_below: dict[Path, Drafts] = {}
    secrets: set[str] = set()
    fixed: list[FileNote] = []
    left = [FileNote(f.archive, "an archive is never edited") for f in report.findings if f.fix and f.archive]
    notes: list[FileNote] = []
    real_targets = {Path(os.path.realpath(target)) for target in targets}
    for package, result in zip(report.packages, results, strict=True):
        if not result or result.location.is_archive or not any(finding.fix for finding in package.findings):
            continue
        if _is_linked_from_elsewhere(result.location.root, package.target, real_targets):
            left.append(FileNote(result.location.root, "it links to a folder elsewhere; name it to have it fixed"))
            continue
        # Packages may overlap, so each starts from the drafts below its own folder.
        earlier = drafts_below.get(Path(result.location.root).resolve(), {})
        outcome = fix_package(result.location, open_files(result.location, options), options, dict(earlier))
        own = (draft for real_path, draft in outcome.drafts.items() if real_path not in earlier)
        # Both versions of each file in a diff are searched for credentials.
        if preview and sum(len(draft.saved) for draft in own) > limits.SEARCHED_BYTES:
            left.append(FileNote(result.location.root, "its files are too large for a diff; `--fix` can mend them"))
            continue
        drafts |= outcome.drafts
        for real_path, draft in outcome.drafts.items():
            for folder in Path(real_path).parents:
                drafts_below.setdefault(folder, {})[real_path] = draft
        secrets |= outcome.secrets
        fixed += outcome.fixed
        left += outcome.left
        notes += outcome.notes
    if preview:
        for draft in drafts.values():
            patch, is_exact = _preview(draft, secrets)
            print(patch, end="")
            if not is_exact:
                notes.append(FileNote(draft.path, "its diff masks or escapes some text, so only `--fix` can apply it"))
    else:
        failures = {draft.path: reason for draft in drafts.values() if (reason := _save(draft))}
        fixed = [entry for entry in fixed if entry.file not in failures]
        left += map(FileNote._make, failures.items())
    # Standard output holds the diff or the report, and nothing that would spoil them for a program.
    for_people = arguments.format == "text" and not preview
    account = _account(fixed, list(dict.fromkeys(left)), notes, preview=preview)
    show(account + "\n" if for_people else account, sys.stdout if for_people else sys.stderr)
    return report if preview or not drafts else validate_targets(targets, options, parallel_map)


def _is_linked_from_elsewhere(root: str, target: str, real_targets: set[Path]) -> bool:
    """Whether a search came on this package through a link that leaves every target."""
    real_root = Path(root).resolve()
    if not real_targets.isdisjoint((real_root, *real_root.parents)):
        return False
    # A target may be a file of the package, which names the package too.
    return not Path(os.path.abspath(target)).is_relative_to(os.path.abspath(root))


def _save(draft: Draft) -> str | None:
    """None, or why the file was left as it is."""
    try:
        if Path(draft.path).read_bytes() != draft.saved:
            return "something else changed it meanwhile"
        write_atomically(draft.path, draft.edited)
    except OSError as error:
        return f"it cannot be written: {(error.strerror or 'unknown error').lower()}"
    return None


def _preview(draft: Draft, secrets: set[str]) -> tuple[str, bool]:
    """A diff that is safe to show, and whether `git apply` would still take it."""
    old, new = draft.saved.decode(), draft.edited.decode()
    (masked_old, in_old), (masked_new, in_new) = mask_source(old, secrets), mask_source(new, secrets)
    # Quoting a value can change whether it is recognised as a secret.
    if (found := in_old | in_new) != secrets:
        masked_old, masked_new = mask_source(old, found)[0], mask_source(new, found)[0]
    path, here = Path(draft.path), Path.cwd()
    name = (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()
    masked = _diff(_visible(name).replace("\n", "\\n"), masked_old, masked_new)
    shown = escape_ci_commands(_visible(masked))
    return shown, shown == _diff(name, old, new)


def _diff(name: str, old: str, new: str) -> str:
    lines = unified_diff(name, lines_of(old), lines_of(new))
    return "".join(line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines)


def _visible(text: str) -> str:
    return "".join(part if number % 2 else printable(part) for number, part in enumerate(_HARMLESS.split(text)))


def _account(fixed: list[FileNote], left: list[FileNote], notes: list[FileNote], *, preview: bool) -> str:
    groups = (("would fix" if preview else "fixed", fixed), ("not fixed", left), ("note", notes))
    lines = [f"{label:9}  {printable(file)}: {text}" for label, entries in groups for file, text in entries]
    extent = f"{counted(len(fixed), 'fix', 'fixes')} in {counted(len({entry.file for entry in fixed}), 'file')}"
    if not fixed:
        lines.append("No fix was made." if left else "There is no safe fix to make.")
    else:
        lines.append(f"`--fix` would make {extent}. Nothing was written." if preview else f"Made {extent}.")
    return "\n".join(lines) + "\n"
