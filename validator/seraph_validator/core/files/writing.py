"""Writing a file so that an interruption leaves the old content or the new, never a part."""

import os
import stat
from contextlib import suppress


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file, or what it links to, keeping its permissions. Text is written as UTF-8, line ends as given."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".seraph-kit-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)
