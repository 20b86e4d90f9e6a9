"""`crashing.py ACTION ARGUMENT WORKSPACE OUT` runs one action on copies of a workspace, OUT/1, OUT/2 and so on.

The run in OUT/N is killed with SIGKILL just before its Nth change to a file or statement to SQLite. The last one lives.
"""

import itertools
import os
import shutil
import signal
import sqlite3
import sys
from pathlib import Path

from seraph_conformance.seraph_host.reference.api import lifecycle
from seraph_conformance.seraph_host.reference.host import SeraphHost

ACTIONS = {
    "install": lambda host, path: lifecycle.install(host, lifecycle.PackagePath(path=path)),
    "update": lambda host, path: lifecycle.update(host, lifecycle.PackagePath(path=path)),
    "remove": lifecycle.remove,
}
FILE_CHANGES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir"}


def die_at(last_step):
    steps = itertools.count(1)
    connect = sqlite3.connect

    def step():
        if next(steps) == last_step:
            os.kill(os.getpid(), signal.SIGKILL)

    def on_event(event, arguments):
        if event in FILE_CHANGES or (event == "open" and arguments[2] & os.O_CREAT):
            step()

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(lambda statement: statement.startswith(("SELECT", "PRAGMA")) or step())
        return db

    sqlite3.connect = traced
    sys.addaudithook(on_event)


def main(action, argument, workspace, out):
    # Once here, so that no child has to load the schemas again.
    ACTIONS[action](SeraphHost(shutil.copytree(workspace, Path(out).with_name("warm-up"))), argument)
    last_step, status = 0, -signal.SIGKILL
    while status == -signal.SIGKILL:
        last_step += 1
        host = SeraphHost(shutil.copytree(workspace, Path(out, str(last_step))))
        if (child := os.fork()) == 0:
            die_at(last_step)
            ACTIONS[action](host, argument)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
