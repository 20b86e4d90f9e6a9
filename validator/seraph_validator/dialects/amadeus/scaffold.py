"""A new Amadeus package: a plain folder, or a source project that builds a wheel."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.values import slug
from seraph_validator.dialects.amadeus.model.kinds import KINDS, STARTER_KINDS, Starter
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, SCHEMAS, SDK_MODULE
from seraph_validator.dialects.scaffolding import FIRST_VERSION, Identity, NewPackage, fill_starter, require_sound

_SCHEMA = "amadeus.extension/v0"
_PYTHON = ">=3.10"


def scaffold(identity: Identity, types: Sequence[str], wheel: bool = False) -> NewPackage:
    """`wheel` makes it a source project even if it has no code."""
    files = _files(identity, types, wheel=wheel)
    how = "build one with `python -m build --wheel`" if "pyproject.toml" in files else "`--wheel` scaffolds one"
    return NewPackage(files, [f"The experimental Amadeus Host installs only wheels: {how}."])


def _files(identity: Identity, types: Sequence[str], *, wheel: bool) -> dict[str, str]:
    name = next(each for each in identity.slugs if each[:1].isalpha())
    starters = {key: KINDS[STARTER_KINDS[key]].starters[key] for key in types}
    handlers = {each.contribution["id"]: each.handler for each in starters.values() if each.handler}
    module = _module_name(identity.id)
    files = _code_files(handlers) if handlers else {}
    if wheel and not handlers:
        files["__init__.py"] = '"""A package of data only. A Host runs no code from it."""\n'
    for starter in starters.values():
        for path, template in starter.files.items():
            files[path.format(name=name)] = fill_starter(__file__, template, name=yaml_writer.scalar(name))
    manifest = _manifest(identity, name, starters, module if handlers else None)
    files[MANIFEST] = json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"
    require_sound(read_json(Text(MANIFEST, files[MANIFEST])), SCHEMAS[_SCHEMA])
    if not (handlers or wheel):
        return files
    project = {"project": slug(module), "version": FIRST_VERSION, "requires_python": _PYTHON}
    pyproject = fill_starter(__file__, "pyproject.toml.txt", id=identity.id, module=module, **project)
    return {"pyproject.toml": pyproject} | {f"src/{module}/{path}": text for path, text in files.items()}


def _module_name(package_id: str) -> str:
    """From the whole id, so that it is unlikely to hide a library that the package comes to need."""
    module = slug(package_id, "_")
    return f"{module}_package" if module in sys.stdlib_module_names else module


def _manifest(identity: Identity, name: str, starters: dict[str, Starter], module: str | None) -> dict[str, Any]:
    contributes: dict[str, list[dict[str, Any]]] = {}
    for key, starter in starters.items():
        contribution = json.loads(json.dumps(starter.contribution).replace("{name}", name))
        contributes.setdefault(STARTER_KINDS[key], []).append(contribution)
    python = {"kind": "python", "requires_python": _PYTHON, "entry": f"{module}:extension"}
    manifest: dict[str, Any] = {
        "schema": _SCHEMA,
        "id": identity.id,
        "version": FIRST_VERSION,
        "display_name": identity.name,
        "description": "Say here, in a sentence or two, what the package does for its user.",
        "author": {"name": identity.publisher},
        "engines": {"amadeus_host_api": ">=0.1,<0.2"},
        "runtime": python if module else {"kind": "none"},
        "contributes": contributes,
    }
    for key in STARTER_KINDS:
        if key in starters:
            manifest |= starters[key].manifest
    return manifest


def _code_files(handlers: dict[str, tuple[str, str, str]]) -> dict[str, str]:
    lines = [
        '"""The manifest\'s `runtime.entry`. It registers one handler for each contribution that has code."""\n',
        f"from {SDK_MODULE} import Extension\n",
        *(f"from .{module} import {function}" for module, function, _ in sorted(handlers.values())),
        "\nextension = Extension()",
        *(f'extension.{decorator}("{name}")({function})' for name, (_, function, decorator) in handlers.items()),
    ]
    modules = {f"{module}.py": fill_starter(__file__, f"{module}.py.txt") for module, _, _ in handlers.values()}
    return {"__init__.py": "\n".join(lines) + "\n", **modules}
