"""Reads the public surface of the installed seraph-kit, through released commands and import paths only.

`surface.json` is the output of `python -m tests.released.surface` at the last release. Remake it only at a release.
"""

import contextlib
import dataclasses
import inspect
import io
import json
import os
import re
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name

import yaml

import seraph_schema
from seraph_validator import cli

ROOT = Path(__file__).resolve().parents[2]
EXPORTING_MODULES = [
    "seraph_schema",
    "seraph_validator",
    "seraph_conformance.core",
    "seraph_conformance.host",
    "seraph_conformance.runner.reference",
    "seraph_conformance.seraph.reference",
]
OTHER_NAMES = [
    "seraph_validator.cli:run",
    "seraph_validator.cli:main",
    "seraph_validator.cli.validate_pack:main",
    "seraph_conformance.host.process:ProcessAdapter",
    "seraph_conformance.host.reference:Host",
    "seraph_conformance.host.reference.adapter:ReferenceAdapter",
    "seraph_conformance.seraph.reference.serve:running",
    "seraph_conformance.runner.driver:Runner",
    "seraph_conformance.runner.driver:RunnerError",
    "seraph_conformance.runner.driver:Speech",
]
# Only the kit makes these, from private parts, so their constructors are private too.
MADE_BY_THE_KIT = {"Runner", "RunnerError"}


def parameters(function):
    """Such as `["path", "profile=", "*", "strict="]`, where `=` marks a default."""
    written = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in written:
            written.append("*")
        if each.kind is each.VAR_POSITIONAL:
            written += ["*args", "*"]
        elif each.kind is each.VAR_KEYWORD:
            written.append("**kwargs")
        elif each.name != "self":
            written.append(each.name if each.default is each.empty else f"{each.name}=")
    return written


def signature_of(value):
    """The parameters of a function or method, and None for any other value."""
    return parameters(value) if inspect.isfunction(value) or inspect.ismethod(value) else None


def python_names():
    names = [f"{module}:{name}" for module in EXPORTING_MODULES for name in import_module(module).__all__]
    found = {}
    for name in [*names, *OTHER_NAMES]:
        value = resolve_name(name)
        found[name] = signature_of(value)
        if inspect.isclass(value):
            if value.__name__ not in MADE_BY_THE_KIT:
                found[name] = parameters(value) if hasattr(value, "_fields") else signature_of(value.__init__)
            found |= {f"{name}.{member}": signature_of(getattr(value, member, None)) for member in _members(value)}
    return found


def _members(cls):
    own = [base for base in cls.__mro__ if base.__module__.startswith("seraph_")]
    names = {name for base in own for name in vars(base)}
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return sorted(name for name in names if not name.startswith("_"))


def _printed(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.suppress(SystemExit):
        cli.main(arguments)
    return output.getvalue()


def _python(*arguments, **options):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _flags(command, help_text):
    """Each flag in the usage paragraph, and each of its choices."""
    usage = help_text.split("\n\n")[0]
    found = [command]
    for flag, choices in re.findall(r"(?<![\w-])(--?[a-z][\w-]*)(?:\s+\{(.*?)\})?", usage):
        found += [f"{command} {flag}", *(f"{command} {flag} {choice}" for choice in choices.split(",") if choice)]
    return found


def commands():
    found = _flags("seraph-kit", _printed("--help"))
    for name in re.findall(r"^    ([a-z][\w-]*) ", _printed("--help"), re.MULTILINE):
        found += _flags(f"seraph-kit {name}", _printed(name, "--help"))
    for tool in sorted(ROOT.glob("tools/*.py")):
        found += _flags(f"tools/{tool.name}", _python(tool, "--help"))
    found += _flags("python -m seraph_validator", _python("-m", "seraph_validator", "--help"))
    for name in ("serve", "sweep", "generate"):
        found += _flags(f"python -m seraph_conformance {name}", _python("-m", "seraph_conformance", name, "--help"))
    return found


def action():
    declared = yaml.safe_load((ROOT / "action.yml").read_bytes())
    found = [f"{kind} {name}" for kind in ("inputs", "outputs") for name in declared[kind]]
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "outputs")
        variables = {
            "INPUT_PATHS": str(ROOT / "examples/seraph/research-pack"),
            "INPUT_SARIF_FILE": "report.sarif",
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(Path(folder, "summary")),
        }
        _python("-m", "seraph_validator.action", cwd=folder, env=os.environ | variables)
        return found + [f"writes {name}" for name in re.findall(r"^([a-z-]+)(?:=|<<)", outputs.read_text(), re.M)]


def rule_ids():
    return re.findall(r"^\s+(\S+)\s+(?:error|warning|note)\s", _printed("explain"), re.MULTILINE)


def schemas():
    return [f"{name} {seraph_schema.load(name)['$id']}" for name in seraph_schema.names()]


def json_keys():
    """The property names in the schemas of the kit's own formats, the settings among them."""
    names = [name for name in seraph_schema.names() if name.startswith("kit/")]
    return [f"{name} {key}" for name in names for key in _property_names(seraph_schema.load(name))]


def _property_names(node):
    if isinstance(node, dict):
        yield from node.get("properties", ())
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _property_names(child)


def routes():
    with tempfile.TemporaryDirectory() as workspace:
        paths = resolve_name("seraph_conformance.seraph.reference:create_app")(workspace).openapi()["paths"]
    return [f"{method.upper()} {re.sub(r'{.*?}', '{}', path)}" for path in paths for method in paths[path]]


def plugin():
    """What `plugin_probe.py` sees in a pytest run that has every target."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "conftest.py").write_text("from test_probe import pytest_collection_modifyitems\n")
        Path(folder, "test_probe.py").write_bytes(Path(__file__).with_name("plugin_probe.py").read_bytes())
        targets = [
            "--seraph-host=reference",
            "--amadeus-host=reference",
            f"--amadeus-runner={ROOT / 'examples/amadeus/beep-tts'}",
            f"--extension-packages={ROOT / 'examples/seraph/research-pack'}",
        ]
        environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        run = ["-m", "pytest", "-p", "seraph_conformance", *targets, "-m", "not conformance", "."]
        _python(*run, cwd=folder, env=environment)
        return json.loads(Path(folder, "seen.json").read_bytes())


NAME_READERS = {each.__name__: each for each in (commands, action, rule_ids, schemas, json_keys, routes)}

if __name__ == "__main__":
    surface = {kind: sorted(set(read())) for kind, read in NAME_READERS.items()} | plugin()
    text = json.dumps(surface | {"python_names": python_names()}, indent=1)
    print(re.sub(r"\[\n   (.*?)\n  \]", lambda match: f"[{' '.join(match[1].split())}]", text, flags=re.DOTALL))
