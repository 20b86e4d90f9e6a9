"""The repository's files as they were at the base ref. Neither the work tree nor git's index is touched."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from seraph_validator.core.wording import quote
from seraph_validator.options import UsageError


class Repository:
    """The one that holds the working directory."""

    def __init__(self) -> None:
        self.root = Path.cwd()
        self.root = Path(os.fsdecode(self._git("rev-parse", "--show-toplevel").rstrip(b"\r\n"))).resolve()

    def relative(self, path: str) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            raise UsageError(f"`base-ref` cannot be used with {quote(path, 200)}, which is outside the repository")
        return real.relative_to(self.root)

    def export(self, ref: str, folders: Iterable[Path], scratch: Path) -> Path:
        """Write these folders as a checkout would, and return the new root. `git archive` would leave files out."""
        tree = scratch / "tree"
        tree.mkdir()
        # A push that creates a branch has all zeros as its previous commit: everything is new.
        if len(ref) >= 40 and not ref.strip("0"):
            return tree
        index = str(scratch / "index")
        self._git("read-tree", "--no-sparse-checkout", self._commit(ref), index=index)
        names = self._git("ls-files", "-z", "--", *(folder.as_posix() for folder in folders), index=index)
        self._git("checkout-index", "-z", "--stdin", f"--prefix={tree.as_posix()}/", index=index, stdin=names)
        return tree

    def _commit(self, ref: str) -> str:
        if ref.startswith(("-", "+")) or ":" in ref or not ref.isprintable():
            raise UsageError(f"the input `base-ref` must be a commit, branch or tag, but it is {quote(ref)}")
        if commit := self._resolve(ref) or self._resolve(f"origin/{ref}"):
            return commit
        # The usual checkout holds one commit. A complete clone must not be made shallow, though.
        depth = ["--depth=1"] if self._git("rev-parse", "--is-shallow-repository").strip() == b"true" else []
        if self._run("fetch", "--no-tags", "--no-recurse-submodules", *depth, "origin", ref).returncode == 0:
            commit = self._resolve("FETCH_HEAD")
        if not commit:
            raise UsageError(
                f"the base ref {quote(ref)} is not in this checkout, and could not be fetched; "
                "check its spelling, or give actions/checkout `fetch-depth: 0`"
            )
        return commit

    def _resolve(self, ref: str) -> str:
        return self._run("rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}").stdout.decode().strip()

    def _git(self, *arguments: str, index: str | None = None, stdin: bytes = b"") -> bytes:
        done = self._run(*arguments, index=index, stdin=stdin)
        if done.returncode:
            reason = done.stderr.decode(errors="replace").strip()
            raise UsageError(f"`base-ref` needs a git checkout, and `git {arguments[0]}` failed: {quote(reason, 300)}")
        return done.stdout

    def _run(self, *arguments: str, index: str | None = None, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
        environment = os.environ | {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1"}
        if index:
            environment["GIT_INDEX_FILE"] = index
        try:
            return subprocess.run(["git", *arguments], cwd=self.root, env=environment, input=stdin, capture_output=True)
        except FileNotFoundError:
            raise UsageError("`base-ref` needs git, which is not on PATH") from None
