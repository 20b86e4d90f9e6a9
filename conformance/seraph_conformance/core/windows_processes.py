"""Windows has no process groups to kill. A job object holds a process and all that it starts, orphans included."""

import ctypes
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from ctypes import wintypes
from functools import partial

import psutil

from seraph_conformance.core.command_lines import find_program, join_for_batch_file

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMITS = 9
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are used."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("process_count", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


def start_in_job(
    start: Callable[..., subprocess.Popen[bytes]], command: Sequence[str], variables: Mapping[str, str]
) -> tuple[subprocess.Popen[bytes], Callable[[], None]]:
    """The process, and what kills its job. Windows does that too if this process is killed. Raises OSError."""
    # Suspended, so that it starts nothing before it is in the job.
    flags = subprocess.CREATE_NEW_PROCESS_GROUP | _CREATE_SUSPENDED
    child = start(_command_line(command, variables), creationflags=flags)
    job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
    try:
        _enrol(child.pid, job)
    except OSError:
        child.kill()
        _kernel.CloseHandle(job)
        raise
    psutil.Process(child.pid).resume()
    return child, partial(_kernel.CloseHandle, job)


def _command_line(command: Sequence[str], variables: Mapping[str, str]) -> str:
    """`Popen` itself finds only an `.exe`, and does not quote for the shell that a batch file needs."""
    program, *arguments = map(os.fspath, command)
    words = [find_program(program, variables) or program, *arguments]
    if not words[0].lower().endswith((".bat", ".cmd")):
        return subprocess.list2cmdline(words)
    shell = os.path.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
    return f'"{shell}" /d /s /c "{join_for_batch_file([os.path.normpath(words[0]), *arguments])}"'


def _enrol(pid: int, job: wintypes.HANDLE) -> None:
    limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
    if not _kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)):
        raise ctypes.WinError(ctypes.get_last_error())
    process = wintypes.HANDLE(_kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
    try:
        if not _kernel.AssignProcessToJobObject(job, process):
            raise ctypes.WinError(ctypes.get_last_error())
    finally:
        _kernel.CloseHandle(process)
