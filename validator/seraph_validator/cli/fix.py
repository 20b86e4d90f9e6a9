"""`validate --fix` and `validate --diff`: save or show the mended files, and say what was done."""

from __future__ import annotations

import difflib
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from seraph_validator.authoring.drafts import DraftFolder
from seraph_validator.authoring.mending import Remark, mend
from seraph_validator.cli.common import show
from seraph_validator.engine.files import join
from seraph_validator.engine.problems import Fault
from seraph_validator.engine.secrets import mask_source
from seraph_validator.engine.wording import counted, printable
from seraph_validator.run import validate_targets
from seraph_validator.search import search
from seraph_validator.writing import write_atomically

if TYPE_CHECKING:
    from argparse import Namespace
    from collections.abc import Iterator, Sequence

    from seraph_validator.authoring.drafts import Draft, Drafts
    from seraph_validator.engine.dialect import Candidate
    from seraph_validator.options import Options
    from seraph_validator.results import Report
    from seraph_validator.run import Spread
    from seraph_validator.search import Located


def fix_targets(targets: Sequence[str], options: Options, spread: Spread, arguments: Namespace) -> Report:
    """The report on what is on disk afterwards."""
    report = validate_targets(targets, options, spread)
    preview: bool = arguments.diff
    drafts: Drafts = {}
    secrets: set[str] = set()
    fixed: list[Remark] = []
    left = [Remark(f.archive, "an archive is never edited") for f in report.findings if f.fix and f.archive]
    notes: list[Remark] = []
    for located in _mendable(report, options):
        mended = mend(located, options, drafts)
        if mended.fixed and located.dialect == "seraph":
            notes += _stale_signature(located.candidate, mended.drafts)
        drafts = mended.drafts
        secrets |= mended.secrets
        fixed += mended.fixed
        left += mended.left
    if preview:
        show("".join(line for draft in drafts.values() for line in _preview(draft, secrets)))
    else:
        failures = {draft.path: reason for draft in drafts.values() if (reason := _save(draft))}
        fixed = [remark for remark in fixed if remark.file not in failures]
        left += map(Remark._make, failures.items())
    # Standard output holds the diff or the report, and nothing that would spoil them for a program.
    for_people = arguments.format == "text" and not preview
    account = _account(fixed, list(dict.fromkeys(left)), notes, preview=preview)
    show(account + "\n" * for_people, sys.stdout if for_people else sys.stderr)
    return report if preview or not drafts else validate_targets(targets, options, spread)


def _mendable(report: Report, options: Options) -> Iterator[Located]:
    packages = [each for each in report.packages if any(f.fix and not f.archive for f in each.findings)]
    roots = {package.path for package in packages}
    for target in dict.fromkeys(package.target for package in packages):
        yield from (located for located in search(target, options).packages if located.candidate.root in roots)


def _stale_signature(package: Candidate, drafts: Drafts) -> Iterator[Remark]:
    from seraph_validator.seraph.digests import governance_digest_in
    from seraph_validator.seraph.loading import ManifestError, load_package

    folder = DraftFolder(package.root, drafts)
    with suppress(ManifestError, Fault):
        signature = load_package(folder).manifest.signature
        if signature and signature.digest != (digest := governance_digest_in(folder)):
            text = f"these fixes leave the signature stale: sign the package again, with the digest {digest}"
            yield Remark(join(package.root, package.manifest), text)


def _save(draft: Draft) -> str | None:
    """None, or why the file was left as it is."""
    try:
        if Path(draft.path).read_bytes() != draft.saved:
            return "something else changed it meanwhile"
        write_atomically(draft.path, draft.edited)
    except OSError as error:
        return f"it cannot be written: {(error.strerror or 'unknown error').lower()}"
    return None


def _preview(draft: Draft, secrets: set[str]) -> Iterator[str]:
    texts = draft.saved.decode(), draft.edited.decode()
    # Quoting a value can change whether it is recognised as a secret.
    secrets = secrets.union(*(mask_source(text)[1] for text in texts))
    old, new = (re.findall(r"[^\n]*\n|[^\n]+", mask_source(text, secrets)[0]) for text in texts)
    path = printable(draft.path)
    for line in difflib.unified_diff(old, new, path, path):
        text = line.removesuffix("\n").removesuffix("\r")
        ending = line[len(text) :] if line.endswith("\n") else "\n\\ No newline at end of file\n"
        yield "\t".join(map(printable, text.split("\t"))) + ending


def _account(fixed: list[Remark], left: list[Remark], notes: list[Remark], *, preview: bool) -> str:
    groups = (("would fix" if preview else "fixed", fixed), ("not fixed", left), ("note", notes))
    lines = [f"{label:9}  {printable(file)}: {text}" for label, remarks in groups for file, text in remarks]
    extent = f"{counted(len(fixed), 'fix', 'fixes')} in {counted(len({remark.file for remark in fixed}), 'file')}"
    if not fixed:
        lines.append("No fix was made." if left else "There is no safe fix to make.")
    else:
        lines.append(f"`--fix` would make {extent}. Nothing was written." if preview else f"Made {extent}.")
    return "\n".join(lines) + "\n"
