import os
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager

import httpx
import pytest
from fastapi import FastAPI

from seraph_conformance.seraph_host.reference.serve import main, running


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_the_command_serves_until_interrupted(workspace):
    command = [sys.executable, "-m", "seraph_conformance", "serve", "--port", "0", "--workspace", workspace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = next(word for word in process.stdout.readline().split() if word.startswith("http://127.0.0.1:"))
            paths = httpx.get(f"{url}/openapi.json", trust_env=False, timeout=60).json()["paths"]
            process.send_signal(signal.SIGINT)
            _, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert "/api/extensions/install" in paths
    assert (process.returncode, errors) == (0, "")


def test_a_taken_port_is_one_clear_error(workspace, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["--port", str(port), "--workspace", str(workspace)]) == 1
    assert capsys.readouterr().err.startswith(f"error: cannot listen on 127.0.0.1 port {port}: ")


def test_a_file_as_the_workspace_is_one_clear_error(workspace, capsys):
    workspace.write_text("mine")
    assert main(["--port", "0", "--workspace", str(workspace)]) == 1
    assert capsys.readouterr().err.startswith(f"error: cannot use the workspace {workspace}: ")
    assert workspace.read_text() == "mine"


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_an_application_that_cannot_start_raises():
    @asynccontextmanager
    async def refuse(app):
        raise ValueError("no")
        yield

    with pytest.raises(RuntimeError, match="failed to start"), running(FastAPI(lifespan=refuse)):
        pass
