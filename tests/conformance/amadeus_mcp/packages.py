"""Packages with MCP servers, for the suite to run."""

import json
import sys
from pathlib import Path

TOKEN = "hunter2-of-the-user"
WITH_TOKEN = f"--amadeus-mcp-secret=token={TOKEN}"
SHOUT = '--amadeus-mcp-call=shout={"text": "hi"}'

_SECRET = {"type": "string", "title": "Secret", "secret": True}
_CONFIG = {"token": _SECRET | {"required": True}, "spare": _SECRET, "level": {"type": "integer", "title": "Level"}}


def puppet_server(behaviour="sound", id="local", **fields):
    """It names this Python by its path, which spares each run a virtual environment."""
    arguments = ["-S", str(Path(__file__).with_name("launch_puppet.py")), behaviour, "${package}"]
    env = {"TOKEN": "${config.token}", "LEVEL": "${config.level}", "DATA": "${data}"}
    if "optional" in behaviour:  # It costs a further process.
        env["SPARE"] = "${config.spare}"
    return {"id": id, "transport": "stdio", "command": sys.executable, "args": arguments, "env": env} | fields


def remote_server(url, **fields):
    return {"id": "remote", "transport": "http", "url": url} | fields


def write_package(folder, *servers, **members):
    """Returns the option that names it."""
    manifest = {
        "schema": "amadeus.extension/v0",
        "id": "org.example.puppet",
        "version": "1.0.0",
        "display_name": "Puppet",
        "description": "For tests.",
        "author": {"name": "Tests"},
        "engines": {"amadeus_host_api": ">=0.1,<0.2"},
        "runtime": {"kind": "none"},
        "contributes": {"mcp_server": [{"contract": "amadeus.mcp-server/v0", **each} for each in servers]},
        "config": _CONFIG,
    }
    folder.mkdir(exist_ok=True)
    (folder / "amadeus-extension.json").write_text(json.dumps(manifest | members))
    return f"--amadeus-mcp={folder}"
