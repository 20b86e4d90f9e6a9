"""The baseline file: the findings that a repository had when it adopted the kit. Its schema is `kit/baseline`."""

import json
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.files.paths import relative_path
from seraph_validator.core.files.writing import write_atomically
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.schema import schema_errors
from seraph_validator.options import Baseline, Options
from seraph_validator.results import BaselineEntry, Finding, Report
from seraph_validator.settings.reading import refuse
from seraph_validator.suppression import tree_rules
from seraph_validator.suppression.baseline import entry_for, path_from, settled

__all__ = ["BaselineEntry", "baseline_to_replace", "load_baseline", "read_baseline", "write_baseline"]

VERSION = 1
_KEYS = ("file", "rule", "message", "fingerprint", "tree")
_MOST_BYTES = 256 * 1024 * 1024
_FINGERPRINT_KEY = re.compile(r'(?<!\\)"fingerprint"\s*:')


def read_baseline(file: str | os.PathLike[str]) -> Counter[BaselineEntry]:
    """Raises `UsageError` for a file that is missing, or is no baseline."""
    return load_baseline(os.fspath(file)).entries


def load_baseline(file: str, source: str | None = None) -> Baseline:
    """`source` is where the content is read, if not from `file` itself."""
    source = source or file
    text, data = _read(file, source)
    lines = (text.position(key.start())[0] for key in _FINGERPRINT_KEY.finditer(text.content))
    written: dict[BaselineEntry, list[tuple[int | None, str]]] = {}
    trees = {}
    for row in data["findings"]:
        entry = BaselineEntry(row["file"], row["rule"], row["fingerprint"])
        written.setdefault(entry, []).append((next(lines, None), row.get("message", "")))
        if "tree" in row:
            trees[entry] = row["tree"]
    # Nobody can remove an entry from another commit's baseline.
    is_in_place = os.path.abspath(source) == os.path.abspath(file)
    return _baseline(file, written, data.get("profile", "runtime"))._replace(reports_unused=is_in_place, trees=trees)


def baseline_to_replace(file: str) -> Baseline:
    """What a file holds before it is written. Raises `UsageError` rather than let anything else be overwritten."""
    is_blank = not os.path.exists(file) or (os.path.isfile(file) and not os.path.getsize(file))
    return _baseline(file, {}, "runtime") if is_blank else load_baseline(file)


def write_baseline(old: Baseline, report: Report, options: Options) -> int:
    """Record a report's findings, and keep the entries that its run did not look for. Returns how many there are."""
    found: dict[BaselineEntry, list[str]] = {}
    trees = dict(old.trees)
    for package in report.packages:
        # Overlapping paths give one package twice.
        own: dict[BaselineEntry, list[str]] = {}
        for finding in package.findings:
            if entry := entry_for(finding, old.folder):
                own.setdefault(entry, []).append(_message(finding, old.folder))
                if entry.rule in tree_rules():
                    trees[entry] = path_from(old.folder, package.target)
        found |= own
    # Today's errors are about to be accepted, so whatever they keep from being found needs no entry.
    accepted = [replace(package, findings=()) for package in report.packages]
    outdated = set(settled(old._replace(profile=options.profile), accepted, options))
    kept = {entry: [message for _, message in rows] for entry, rows in old.written.items() if entry not in outdated}
    rows = sorted(
        (entry.file, entry.rule, message, entry.fingerprint, trees.get(entry, ""))
        for entry, messages in (kept | found).items()
        for message in messages
    )
    objects = ({key: value for key, value in zip(_KEYS, row, strict=True) if value} for row in rows)
    lines = (json.dumps(each, ensure_ascii=False) for each in objects)
    listed = ",".join(f"\n    {line}" for line in lines)
    head = f'"schema_version": {VERSION},\n  "profile": "{options.profile}"'
    try:
        Path(old.folder).mkdir(parents=True, exist_ok=True)
        write_atomically(old.file, f'{{\n  {head},\n  "findings": [{listed}\n  ]\n}}\n')
    except OSError as error:
        refuse(old.file, f"the baseline cannot be written: {(error.strerror or 'unknown error').lower()}")
    return len(rows)


def _message(finding: Finding, folder: str) -> str:
    """A clash quotes the other package's path, which must not be that of one machine."""

    def portable(quoted: re.Match[str]) -> str:
        return f"`{path_from(folder, quoted[1])}`" if os.path.isabs(quoted[1]) else quoted[0]

    return re.sub("`([^`]*)`", portable, finding.message) if finding.rule in tree_rules() else finding.message


def _baseline(file: str, written: dict[BaselineEntry, list[tuple[int | None, str]]], profile: str) -> Baseline:
    entries = Counter({entry: len(rows) for entry, rows in written.items()})
    folder = os.path.realpath(os.path.dirname(os.path.abspath(file)))
    return Baseline(relative_path(file), folder, entries, written, profile)


def _read(file: str, source: str) -> tuple[Text, dict[str, Any]]:
    if not os.path.lexists(source):
        refuse(file, "no such baseline; make it with `seraph-kit validate --write-baseline FILE`")
    folder, name = os.path.split(os.path.abspath(source))
    try:
        text = decode(name, Folder(folder).read(name, _MOST_BYTES))
        # The kit's own reader keeps positions, which a large baseline would wait for on every run.
        data = json.loads(text.content)
    except ReadError as error:
        refuse(file, f"{error.diagnostic.message}; {error.diagnostic.hint}")
    except (ValueError, RecursionError) as error:
        refuse(file, f"this is not a baseline, as it is not valid JSON ({error}); correct it, or name another file")
    if not isinstance(data, dict) or "schema_version" not in data:
        refuse(file, "this is not a baseline, as it has no `schema_version`; name another file")
    if isinstance(version := data["schema_version"], int) and version > VERSION:
        refuse(file, f"this baseline has format version {version}, and this seraph-kit reads {VERSION}; upgrade it")
    if errors := schema_errors(Document(text, "json", data, Node(0, 0), []), "kit/baseline"):
        refuse(file, f"this is not a baseline: {errors[0].diagnostic.message}; correct it, or name another file")
    return text, data
