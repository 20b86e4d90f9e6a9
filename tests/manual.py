"""Follows a page of the manual as a reader would: its code blocks in order, in one scratch copy of the repository.

| A block                           | Is                                                                            |
|-----------------------------------|-------------------------------------------------------------------------------|
| `sh`                              | run; every command must succeed                                               |
| `console`                         | run, and each `$ command` must print what is shown. `...` stands for any lines |
| `python`                          | run as a script                                                               |
| any, with `title="PATH"`          | written to that file                                                          |
| after `<!-- not run: REASON -->`  | left out, though Python must still compile                                    |

A `cd` lasts until the end of the page. A page with `<!-- slow: REASON -->` is one of the exhaustive tests.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
NOT_RUN = re.compile(r"<!-- not run: \S.*-->")
SLOW = re.compile(r"^<!-- slow: \S.*-->", re.MULTILINE)


class Block(NamedTuple):
    line: int
    language: str
    text: str
    file: str | None
    runs: bool


def blocks(markdown):
    for before, token in pairwise([None, *MarkdownIt().parse(markdown)]):
        if token.type == "fence":
            language = token.info.partition(" ")[0]
            title = re.search(r'\btitle="([^"]+)"', token.info)
            excused = before and before.type == "html_block" and NOT_RUN.search(before.content)
            runs = bool(title or language in ("sh", "console", "python")) and not excused
            yield Block(token.map[0] + 1, language, token.content, title and title[1], runs)


def matches(shown, output):
    lines = [
        "(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + " *\n" for line in shown.splitlines()
    ]
    return re.fullmatch("".join(lines), output)


class Reader:
    """Somebody at a terminal in a fresh clone, with the kit installed and an empty home folder."""

    def __init__(self, scratch):
        self.scratch = scratch
        self.folder = scratch / "seraph-kit"
        shutil.copytree(ROOT, self.folder, ignore=_not_in_a_clone)
        (scratch / "home").mkdir()
        (scratch / "home/.gitconfig").write_text("[user]\nname = Reader\nemail = reader@example.com\n")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("PYTEST_", "GITHUB_", "GIT_", "XDG_"))}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = inherited | {"PATH": path, "HOME": str(scratch / "home"), "NO_COLOR": "1"}

    def follow(self, block):
        if block.file:
            file = (self.folder / block.file).resolve()
            assert file.is_relative_to(self.scratch.resolve()), f"line {block.line}: {block.file} is outside the copy"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(block.text, encoding="utf-8")
        elif block.language == "console":
            self._follow_session(block)
        elif block.language == "python":
            assert "\ndef test_" not in f"\n{block.text}", f"line {block.line}: give it a title, and run pytest on it"
            self._succeed(block, f"python -c {shlex.quote(block.text)}")
        else:
            self._succeed(block, f"set -e\n{block.text}")

    def _follow_session(self, block):
        for step in re.split(r"^\$ ", block.text, flags=re.MULTILINE)[1:]:
            command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
            output = self._run(command).stdout
            assert matches(shown, output), f"line {block.line}: $ {command}\n{output}"

    def _succeed(self, block, script):
        run = self._run(script)
        assert run.returncode == 0, f"line {block.line}: exit status {run.returncode}\n{block.text}\n{run.stdout}"

    def _run(self, script):
        last_folder = self.scratch / "last-folder"
        run = subprocess.run(
            ["sh", "-c", f"trap {shlex.quote(f'pwd > {shlex.quote(str(last_folder))}')} EXIT\n{script}"],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=900,
        )
        self.folder = Path(last_folder.read_text(encoding="utf-8").removesuffix("\n"))
        return run


def _not_in_a_clone(folder, names):
    """What tools leave behind. The project's own tests are left out too, so that a page may make a `tests` folder."""
    at_the_root = [name for name in names if name.startswith(".") or name == "tests"] if Path(folder) == ROOT else []
    return [*at_the_root, "__pycache__", "node_modules"]
