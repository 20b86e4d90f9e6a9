"""Files that Git checks out in place of the real ones."""

import re

_LONGEST = 400


def stand_in(content: str) -> tuple[str, str] | None:
    """What a file is, to complete "The file is ...", and the remedy. None for a file that may be the real one."""
    if len(content) > _LONGEST:
        return None
    if content.startswith("version https://git-lfs.github.com/spec/"):
        return "a Git LFS pointer, not the content", "fetch it with `git lfs pull`, and in CI check out with LFS"
    # Git writes the target without a line end.
    if re.fullmatch(r"[\w./-][\w ./-]*\.[A-Za-z]+", content) and ("/" in content or " " not in content):
        return "a link that Git checked out as text", "put a copy of the file that it names in its place"
    return None
