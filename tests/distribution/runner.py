"""Runs the steps of action.yml as GitHub's runner would."""

import json
import re
import shutil
import subprocess
import sys
from types import SimpleNamespace

import yaml

from tests.validator.packages import write_files


class Job:
    """Just enough of a runner for a composite action. The install step is run once, and its outputs are kept."""

    def __init__(self, action_folder, scratch, environment):
        self._action = yaml.safe_load((action_folder / "action.yml").read_bytes())
        self._scratch = scratch
        self._environment = environment | {"GITHUB_ACTION_PATH": str(action_folder), "RUNNER_TEMP": str(scratch)}
        self._context = {"steps.python.outputs.python-path": sys.executable}
        setup, install, self._validate = self._action["runs"]["steps"]
        assert setup["uses"].startswith("actions/setup-python@")
        workspace = write_files(
            scratch / "workspace", {"venv.py": "raise SystemExit(9)", "pip.py": "raise SystemExit(9)"}
        )
        installed = self._step(install, workspace, self._context)
        assert installed.status == 0, installed.log

    def run(self, workspace, event=None, **given):
        """`event` is the name of what started the job, and its payload."""
        inputs = {name: spec["default"] for name, spec in self._action["inputs"].items()}
        given = {name.replace("_", "-"): value for name, value in given.items()}
        assert given.keys() <= inputs.keys()
        context = self._context | {f"inputs.{name}": value for name, value in (inputs | given).items()}
        result = self._step(self._validate, workspace, context, event)
        result.outputs = {name: expand(spec["value"], context) for name, spec in self._action["outputs"].items()}
        result.commands = obeyed(result.log)
        return result

    def _step(self, step, workspace, context, event=None):
        write_files(self._scratch, {"step.sh": step["run"], "output": "", "summary": ""})
        environment = self._environment | {name: expand(value, context) for name, value in step["env"].items()}
        environment |= {
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_OUTPUT": str(self._scratch / "output"),
            "GITHUB_STEP_SUMMARY": str(self._scratch / "summary"),
        }
        if event:
            write_files(self._scratch, {"event.json": json.dumps(event[1])})
            environment |= {"GITHUB_EVENT_NAME": event[0], "GITHUB_EVENT_PATH": str(self._scratch / "event.json")}
        command = [shutil.which(step["shell"]), "--noprofile", "--norc", "-eo", "pipefail", self._scratch / "step.sh"]
        folder = workspace / expand(step.get("working-directory", "."), context)
        run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", timeout=600)
        for line in (self._scratch / "output").read_text("utf-8").splitlines():
            name, value = line.split("=", 1)
            context[f"steps.{step['id']}.outputs.{name}"] = value
        summary = (self._scratch / "summary").read_text("utf-8")
        return SimpleNamespace(status=run.returncode, log=run.stdout + run.stderr, summary=summary)


def expand(template, context):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda match: context.get(match[1], ""), template)


def obeyed(log):
    """The lines that the runner would take for commands."""
    heard = re.sub(r"(?ms)^::stop-commands::(\w+)\n.*?^::\1::$", "", log)
    return [line for line in heard.splitlines() if line.lstrip().startswith("::") or "##[" in line]
