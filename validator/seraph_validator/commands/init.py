"""The files that set a repository up: which are missing, and what to add by hand to those that exist."""

import glob
import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from seraph_validator import settings
from seraph_validator.commands import editor
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.files.paths import relative_path
from seraph_validator.core.wording import quote
from seraph_validator.options import UsageError
from seraph_validator.settings.reading import read

WORKFLOW = f"{editor.WORKFLOWS}/seraph-kit.yml"
HOOKS = ".pre-commit-config.yaml"
UNKNOWN_ACTION = "OWNER/seraph-kit@COMMIT"
"""The kit has no public address, so only the user knows where the Action is."""

_SETTINGS = f"""\
#:schema ./{editor.schema_file("kit/settings")}
# Settings for `seraph-kit validate`, the GitHub Action, the pre-commit hook and the language server.
version = 1

# Where to look for packages, and where not. The default is this whole folder.
# paths = ["packs"]
# exclude = ["packs/drafts"]

# Whether warnings fail too.
# strict = true

# What any package may ask for without a maintainer's review.
# [policy]
# tools = ["read_file"]
# boundaries = ["workspace_read"]
"""

_WORKFLOW = """\
# Validates every package, and fails a pull request in which one asks for more than it did.
# A maintainer accepts such a change by adding the label `escalation-accepted`.
name: Packages

"on": # In quotes, since an editor that reads YAML 1.1 takes the bare word for true.
  pull_request:
    types: [opened, synchronize, reopened, labeled]

permissions:
  contents: read

jobs:
  validate:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
"""
_STEPS = """\
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2 # The trial merge and its parents, so that the base is there.
          persist-credentials: false
      - uses: {action}
        with:
          fail-on-escalation: true
          accept-label: escalation-accepted
"""

_HOOK = """\
  - repo: local
    hooks:
      - id: seraph-kit
        name: seraph-kit validate
        entry: seraph-kit validate --tracked-only
        language: system # The seraph-kit that is on PATH.
        pass_filenames: false
        always_run: true
        stages: [pre-commit, pre-merge-commit, pre-push, manual]
"""


class Part(NamedTuple):
    """One thing that a repository needs."""

    name: str
    """Its file, or its folder."""
    files: dict[str, bytes]
    """What to create. It is empty if the part exists."""
    by_hand: str = ""
    """What is left for the user to do."""


def parts(root: Folder, action: str | None) -> Iterator[Part]:
    """`action` is what follows `uses:` in the workflow. Nothing is written. Raises `UsageError`."""
    if action is not None and not re.fullmatch(r"\w[\w-]*(/[\w.-]+)+@\w[\w./-]*", action, re.ASCII):
        raise UsageError(f"--action must have the form {UNKNOWN_ACTION}, but it is {quote(action)}")
    yield _settings(root)
    yield _workflow(root, action)
    yield _hook(root)
    yield _schemas(root)
    yield _editor_settings(root)


def _settings(root: Folder) -> Part:
    # A new file would win over the settings in pyproject.toml, or in a folder above.
    if found := settings.find(root.root):
        return Part(relative_path(found, root.root), {}, _mistakes_in(found))
    return Part(settings.OWN_FILE, {settings.OWN_FILE: _SETTINGS.encode()})


def _mistakes_in(settings_file: str) -> str:
    try:
        read(settings_file)
    except UsageError as error:
        return f"Correct these settings, since the hook and the workflow cannot run with them:\n{error}"
    return ""


def _workflow(root: Folder, action: str | None) -> Part:
    steps = _STEPS.format(action=action or UNKNOWN_ACTION)
    known = action or "the GitHub repository that holds your copy of the kit, and the commit to use"
    fill_in = f"Replace {UNKNOWN_ACTION} with {known}."
    for name in sorted(glob.glob("*.y*ml", root_dir=root.path(editor.WORKFLOWS))):
        file = f"{editor.WORKFLOWS}/{name}"
        if _has_line(root, file, r"(?:--fail-on-escalation|fail-on-escalation:(?![ \"']*false))"):
            return Part(file, {}, fill_in if _has_line(root, file, UNKNOWN_ACTION) else "")
    if os.path.lexists(root.path(WORKFLOW)):
        more = "" if action else f"\n{fill_in}"
        return Part(WORKFLOW, {}, f"Add these steps to a job that runs on `pull_request`:\n\n{steps}{more}")
    return Part(WORKFLOW, {WORKFLOW: (_WORKFLOW + steps).encode()}, "" if action else fill_in)


def _hook(root: Folder) -> Part:
    if not os.path.lexists(root.path(HOOKS)):
        return Part(HOOKS, {HOOKS: f"repos:\n{_HOOK}".encode()}, "Run `pre-commit install` in each clone.")
    is_listed = _has_line(root, HOOKS, r"\b(?:id|entry):[ \"']*seraph-kit\b")
    return Part(HOOKS, {}, "" if is_listed else f"Add this under `repos:`, indented like its neighbours:\n\n{_HOOK}")


def _schemas(root: Folder) -> Part:
    wanted = editor.schema_files()
    missing = {name: content for name, content in wanted.items() if not os.path.lexists(root.path(name))}
    is_stale = any(_content(root, name) != wanted[name] for name in wanted.keys() - missing.keys())
    return Part(f"{editor.FOLDER}/", missing, "Run `seraph-kit editor` to bring them up to date." if is_stale else "")


def _editor_settings(root: Folder) -> Part:
    name = editor.SETTINGS
    if not os.path.lexists(root.path(name)):
        has_workflows = bool(glob.glob("*.y*ml", root_dir=root.path(editor.WORKFLOWS)))
        return Part(name, {name: editor.with_associations(b"")}, editor.ABOUT_WORKFLOWS if has_workflows else "")
    try:
        present = root.read(name)
        is_complete = editor.with_associations(present) == present
    except (ReadError, ValueError) as error:
        return Part(name, {}, f"It cannot be extended: {error}. Mend that, and run `seraph-kit editor`.")
    return Part(name, {}, "" if is_complete else "Run `seraph-kit editor`, which adds the schemas and keeps the rest.")


def _has_line(root: Folder, name: str, pattern: str) -> bool:
    """Whether the pattern occurs outside a comment."""
    lines = _content(root, name).decode(errors="replace").splitlines()
    return any(re.search(pattern, line.partition("#")[0]) for line in lines)


def _content(root: Folder, name: str) -> bytes:
    try:
        return root.read(name)
    except ReadError:
        return b""
