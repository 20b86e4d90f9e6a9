"""Writing a file so that an interruption leaves the old content or the new, never a part."""

import errno
import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from seraph_validator.core import limits
from seraph_validator.core.files import is_read_only, kind_of_entry


@contextmanager
def signal_deferred(*numbers: int) -> Iterator[None]:
    """These signals wait until the block is done. By default: Ctrl-C, `kill`, and the closing of the terminal."""
    if sys.platform == "win32":
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, numbers or (signal.SIGINT, signal.SIGTERM, signal.SIGHUP))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file, or what it links to, keeping its owner and permissions. Text is UTF-8, line ends as given."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    # Renaming a draft over a file would take no notice of the file's own permissions.
    if os.path.exists(path) and is_read_only(path):
        raise PermissionError(errno.EACCES, "It is read-only", os.fspath(path))
    with signal_deferred():
        _replace(os.path.realpath(path), data)


@contextmanager
def scratch_folder() -> Iterator[str]:
    """A temporary folder that is removed however deep its folders are. Python's own removal recurses."""
    from tempfile import TemporaryDirectory, mkdtemp

    with TemporaryDirectory(prefix="seraph-kit-") as root:
        try:
            yield root
        finally:
            pending = [(root, 0)]
            while pending:
                folder, depth = pending.pop()
                if depth > limits.FOLDER_DEPTH:
                    os.rename(folder, lifted := os.path.join(mkdtemp(dir=root), "deep"))
                    folder, depth = lifted, 2
                with suppress(OSError), os.scandir(folder) as entries:
                    pending += [(each.path, depth + 1) for each in entries if kind_of_entry(each) == "folder"]


def _replace(target: str, data: bytes) -> None:
    draft = os.path.join(os.path.dirname(target), f".seraph-kit-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            with suppress(FileNotFoundError):
                _copy_access(target, draft)
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _copy_access(target: str, draft: str) -> None:
    import shutil

    # Windows has only the read-only mark, under which the draft could neither replace the file nor be removed.
    if sys.platform != "win32":
        old = os.stat(target)
        # Any member of the group may keep it, but only root may give a file away.
        with suppress(OSError):
            os.chown(draft, -1, old.st_gid)
            os.chown(draft, old.st_uid, -1)
        # For access lists and other extended attributes.
        with suppress(OSError):
            shutil.copystat(target, draft)
        os.chmod(draft, stat.S_IMODE(old.st_mode))
