"""Every command, run on the package `packs/subject` of a scratch repository, and measured. Needs a POSIX system."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from typing import NamedTuple

SUBJECT = "packs/subject"
MEMORY = 1024**3
_MOST_SECONDS = 60
_IDENTITY = ("--id=acme.new", "--name=New")

COMMANDS = {
    "validate": ("validate", "--format=json", "packs"),
    "validate as text": ("validate", "packs"),
    "validate as SARIF": ("validate", "--format=sarif", "packs"),
    "--write-baseline": ("validate", "--write-baseline=baseline.json", "packs"),
    "inspect": ("inspect", SUBJECT),
    "diff": ("diff", SUBJECT, SUBJECT),
    "diff --base": ("diff", "--base=HEAD", "--fail-on-escalation", "packs"),
    "the Action": (),
    "dry-run": ("dry-run", SUBJECT, "--workflow=flow"),
    "test": ("test", "packs"),
    "server": ("server", "--stdio"),
    "explain": ("explain",),
    "--diff": ("validate", "--diff", "packs"),
    # These change files, so they come last.
    "migrate": ("migrate", SUBJECT, "migrated", *_IDENTITY),
    "add": ("add", "skill", "added", f"--package={SUBJECT}"),
    "editor": ("editor", "--modelines"),
    "init": ("init",),
    "--fix": ("validate", "--fix", "packs"),
}
COMPARING = ("diff", "diff --base", "the Action")
"""These read two versions of the package."""


class Outcome(NamedTuple):
    status: int
    output: str
    errors: str
    seconds: float
    """Of CPU, with that of the processes that it started."""
    peak_mib: float

    @property
    def has_crashed(self):
        said = self.output + self.errors
        return self.status not in (0, 1, 2) or "Traceback (most" in said or "could not finish checking" in said


def run(name, repository):
    module, environment = "seraph_validator", dict(os.environ)
    if name in ("diff --base", "the Action") and not (repository / ".git").exists():
        _commit(repository)
    if name == "the Action":
        module += ".action"
        environment |= {"INPUT_PATHS": "packs", "INPUT_BASE_REF": "HEAD", "INPUT_FAIL_ON_ESCALATION": "true"}
        environment = {key: value for key, value in environment.items() if not key.startswith("GITHUB_")}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors, tempfile.TemporaryFile() as given:
        given.write(_editing_session(repository) if name == "server" else b"")
        given.seek(0)
        streams = {"stdin": given, "stdout": output, "stderr": errors}
        words = [sys.executable, "-m", module, *COMMANDS[name]]
        process = subprocess.Popen(words, cwd=repository, env=environment, preexec_fn=_cap, **streams)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        said = (stream.read().decode(errors="replace") for stream in (output, errors))
        peak = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
        return Outcome(process.returncode, *said, usage.ru_utime + usage.ru_stime, peak)


def _cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (_MOST_SECONDS, _MOST_SECONDS))


def _commit(repository):
    settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "core.compression=1"]
    for words in (["init", "-q"], ["add", "packs"], ["-c", "gc.auto=0", "commit", "-qm", "Add the packages"]):
        subprocess.run(["git", *settings, *words], cwd=repository, check=True)


def _editing_session(repository):
    """An editor opens the folder and a manifest, and asks for a hover, which is answered after the findings."""
    manifest = next((repository / SUBJECT).glob("*manifest*"), repository / "packs/sound/manifest.yaml")
    document = {"uri": manifest.as_uri(), "languageId": "yaml", "version": 1, "text": manifest.read_text("utf-8")}
    position = {"textDocument": {"uri": manifest.as_uri()}, "position": {"line": 0, "character": 1}}
    messages = [
        {"id": 1, "method": "initialize", "params": {"rootUri": repository.as_uri(), "capabilities": {}}},
        {"method": "initialized", "params": {}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "textDocument/hover", "params": position},
        {"id": 3, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages)
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
