"""What the gate asks of git. Neither the work tree nor git's index is touched."""

import os
import subprocess
from pathlib import Path
from typing import NamedTuple

from seraph_validator.core.wording import quote
from seraph_validator.options import UsageError

_LINK, _SUBMODULE = "120000", "160000"


class Entry(NamedTuple):
    """A tracked path."""

    mode: str
    object_id: str

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK

    @property
    def is_submodule(self) -> bool:
        return self.mode == _SUBMODULE


class Checkout(NamedTuple):
    """The files of one commit, or the work tree."""

    root: Path
    tracked: dict[str, Entry]
    """By path from the root."""
    is_work_tree: bool = False

    def name_of(self, path: str | Path) -> str | None:
        """Where a path really lies, from the root; None if that is outside."""
        real = Path(os.path.realpath(path))
        return real.relative_to(self.root).as_posix() if real.is_relative_to(self.root) else None


class Repository:
    """The one that holds the working directory."""

    def __init__(self) -> None:
        self.root = Path.cwd()
        self.root = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()

    def work_tree(self) -> Checkout:
        return Checkout(self.root, self._tracked(), is_work_tree=True)

    def export(self, commit: str | None, tree: Path) -> Checkout:
        """Write a commit's files as a checkout would, in a new folder. `git archive` would leave files out."""
        # A repository of its own, so that a search there learns from git what one in the work tree does.
        self._git("init", "--quiet", "--template=", str(tree))
        index = str(tree / ".git" / "index")
        if commit is None:
            return Checkout(tree, {})
        self._git("read-tree", "--no-sparse-checkout", commit, index=index)
        self._git("checkout-index", "--all", f"--prefix={tree.as_posix()}/", index=index)
        return Checkout(tree, self._tracked(index))

    def changed_since(self, commit: str | None) -> list[str]:
        """The paths at which the work tree differs from a commit, new files included."""
        listed = self._git("ls-files", "-z", "--others", "--exclude-standard")
        if commit:
            listed += self._git("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", commit, "--")
        return sorted(map(os.fsdecode, listed.split(b"\0")[:-1]))

    def commit(self, ref: str) -> str | None:
        """What a ref names, fetched if need be. None for all zeros, the previous commit of a new branch."""
        if len(ref) >= 40 and not ref.strip("0"):
            return None
        if not ref or ref.startswith(("-", "+")) or ":" in ref or not ref.isprintable():
            raise UsageError(f"the base must be a commit, branch or tag, but it is {quote(ref)}")
        if commit := self.resolve(ref) or self.resolve(f"origin/{ref}"):
            return commit
        # The usual checkout holds one commit. A complete clone must not be made shallow, though.
        depth = ["--depth=1"] if self._git("rev-parse", "--is-shallow-repository").strip() == b"true" else []
        if self._run("fetch", "--no-tags", "--no-recurse-submodules", *depth, "origin", ref).returncode == 0:
            commit = self.resolve("FETCH_HEAD")
        if not commit:
            raise UsageError(
                f"the base ref {quote(ref)} is not in this checkout, and could not be fetched; "
                "check its spelling, or clone with more history (`fetch-depth: 0` for actions/checkout)"
            )
        return commit

    def resolve(self, ref: str) -> str:
        """Empty if the checkout has no such commit."""
        return self._run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").stdout.decode().strip()

    def fork_point(self, commit: str) -> str:
        """Where the checked-out branch left a commit's history. Empty if the clone is too shallow to tell."""
        return self._run("merge-base", commit, "HEAD").stdout.decode().strip()

    def parents(self) -> list[str]:
        """Those of the checked-out commit. They are read from the commit itself, since a shallow clone hides them."""
        header = self._git("cat-file", "commit", "HEAD").partition(b"\n\n")[0].splitlines()
        return [line.split()[1].decode() for line in header if line.startswith(b"parent ")]

    def _tracked(self, index: str | None = None) -> dict[str, Entry]:
        rows = (row.partition(b"\t") for row in self._git("ls-files", "-z", "--stage", index=index).split(b"\0")[:-1])
        return {os.fsdecode(path): Entry(*fields.decode().split()[:2]) for fields, _, path in rows}

    def _git(self, *arguments: str, index: str | None = None) -> bytes:
        done = self._run(*arguments, index=index)
        if done.returncode:
            reason = quote(done.stderr.decode(errors="replace").strip(), 300)
            raise UsageError(f"comparing with a base needs a git checkout, and `git {arguments[0]}` failed: {reason}")
        return done.stdout

    def _run(self, *arguments: str, index: str | None = None) -> subprocess.CompletedProcess[bytes]:
        environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1"}
        if index:
            environment["GIT_INDEX_FILE"] = index
        try:
            return subprocess.run(["git", *arguments], cwd=self.root, env=environment, input=b"", capture_output=True)
        except FileNotFoundError:
            raise UsageError("comparing with a base needs git, which is not on PATH") from None
