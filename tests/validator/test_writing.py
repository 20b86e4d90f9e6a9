import os
import signal
import subprocess
import sys
from contextlib import nullcontext

import pytest

from seraph_validator.core.files.writing import write_atomically
from tests.validator.packages import seraph_package


def test_an_interruption_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    (tmp_path / "file").write_text("old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "file", "new")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "old"}


@pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
def test_links_and_permissions_are_kept(tmp_path):
    (tmp_path / "file").write_text("old")
    (tmp_path / "file").chmod(0o750)
    (tmp_path / "link").symlink_to("file")
    write_atomically(tmp_path / "link", "new\r\n")
    assert (tmp_path / "link").is_symlink()
    assert ((tmp_path / "file").read_bytes(), (tmp_path / "file").stat().st_mode & 0o777) == (b"new\r\n", 0o750)


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root can write as another user")
def test_root_does_not_take_the_file_over(tmp_path):
    (tmp_path / "file").write_text("old")
    os.chown(tmp_path / "file", 1234, 5678)
    write_atomically(tmp_path / "file", "new")
    after = (tmp_path / "file").stat()
    assert (after.st_uid, after.st_gid) == (1234, 5678)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize(
    "write",
    ['write_atomically("a", "new"); write_atomically("b", "new")', 'create_package(".", {"a": "new"})'],
)
@pytest.mark.parametrize("name", ["SIGTERM", "SIGINT", "SIGHUP"])
def test_a_signal_waits_for_a_write_to_finish(tmp_path, write, name):
    program = f"""
import os, signal, sys
from seraph_validator.commands.new import create_package
from seraph_validator.core.files.writing import write_atomically
signal.signal(signal.{name}, signal.SIG_DFL)
sys.addaudithook(lambda event, given: event == "open" and given[1] == "x" and os.kill(os.getpid(), signal.{name}))
{write}
"""
    assert (
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == -signal.Signals[name]
    )
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "new"}


@pytest.mark.skipif(os.name != "nt", reason="elsewhere an open or read-only file can be replaced")
@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_file_that_windows_will_not_replace_stays_and_gets_no_draft_beside_it(tmp_path, is_read_only):
    (file := tmp_path / "file").write_bytes(b"old")
    file.chmod(0o444 if is_read_only else 0o666)
    with nullcontext() if is_read_only else file.open("rb"), pytest.raises(PermissionError):
        write_atomically(file, "new")
    assert (os.listdir(tmp_path), file.read_bytes()) == (["file"], b"old")


@pytest.mark.skipif(sys.platform != "linux", reason="needs extended attributes")
def test_extended_attributes_are_kept_but_not_the_time(tmp_path):
    (file := tmp_path / "file").write_text("old")
    try:
        os.setxattr(file, "user.note", b"mine")
    except OSError:
        pytest.skip("this file system has no extended attributes")
    os.utime(file, (1, 1))
    write_atomically(file, "new")
    assert os.getxattr(file, "user.note") == b"mine"
    assert file.stat().st_mtime > 1


def test_a_read_only_baseline_is_not_replaced(kit, tmp_path):
    seraph_package(tmp_path / "a")
    (file := tmp_path / "known.json").touch(0o444)
    run = kit("validate", "a", "--write-baseline", file)
    assert (run.status, file.read_bytes()) == (2, b"")
    assert "it is read-only" in run.err


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_a_baseline_is_not_written_to_a_pipe(kit, tmp_path):
    seraph_package(tmp_path / "a")
    os.mkfifo(tmp_path / "pipe")
    assert "not a regular file" in kit("validate", "a", "--write-baseline=pipe").err
