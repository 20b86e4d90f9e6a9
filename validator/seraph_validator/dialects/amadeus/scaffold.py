"""A new Amadeus package: a plain folder, or a source project that builds a wheel."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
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
PYTHON_RUNTIME = {"kind": "python", "requires_python": _PYTHON}
NO_RUNNER = '"""A Host starts no Runner for this package, so nothing is registered here."""\n'


def scaffold(identity: Identity, types: Sequence[str], wheel: bool = False) -> NewPackage:
    """`wheel` makes it a source project even if it has no code."""
    files = _files(identity, types, wheel=wheel)
    notes = [wheel_note(files)]
    if sum(STARTER_KINDS[key] == "context_source" for key in types) > 1:
        notes.append("A query does not say which context source it is for, so the memory source gets them all.")
    return NewPackage(files, notes)


def wheel_note(files: Mapping[str, object]) -> str:
    how = "build one with `python -m build --wheel`" if "pyproject.toml" in files else "`--wheel` scaffolds one"
    return f"The experimental Amadeus Host installs only wheels: {how}."


def _files(identity: Identity, types: Sequence[str], *, wheel: bool) -> Mapping[str, str | bytes]:
    name = next(each for each in identity.slugs if each[:1].isalpha())
    starters = {key: KINDS[STARTER_KINDS[key]].starters[key] for key in types}
    module = _module_name(identity.id)
    sources = [f"{each.module}.py" for each in starters.values() if each.module]
    is_project = wheel or bool(sources)
    files = {"__init__.py": init_module(starters.values())} if is_project else {}
    files |= {path: fill_starter(__file__, f"{path}.txt", module=module, version=FIRST_VERSION) for path in sources}
    for starter in starters.values():
        for path, template in starter.files.items():
            files[path.format(name=name)] = fill_starter(__file__, template, name=yaml_writer.scalar(name))
    files[MANIFEST] = manifest_text(_manifest(identity, name, starters, module))
    require_sound_manifest(files[MANIFEST])
    return as_project(identity, files) if is_project else files


def manifest_text(manifest: dict[str, Any]) -> str:
    return json.dumps(manifest, indent=2, ensure_ascii=False) + "\n"


def require_sound_manifest(text: str) -> None:
    """Raises `UsageError` for an id or a name that a Host would refuse."""
    require_sound(read_json(Text(MANIFEST, text)), SCHEMAS[_SCHEMA])


def as_project(identity: Identity, files: Mapping[str, str | bytes]) -> dict[str, str | bytes]:
    """The source project whose import package holds these files."""
    module = _module_name(identity.id)
    project = {"project": slug(module), "version": FIRST_VERSION, "requires_python": _PYTHON}
    pyproject = fill_starter(__file__, "pyproject.toml.txt", id=identity.id, module=module, **project)
    return {"pyproject.toml": pyproject, **{f"src/{module}/{path}": text for path, text in files.items()}}


def _module_name(package_id: str) -> str:
    """From the whole id, so that it is unlikely to hide a library that the package comes to need."""
    module = slug(package_id, "_")
    return f"{module}_package" if module in sys.stdlib_module_names else module


def _manifest(identity: Identity, name: str, starters: dict[str, Starter], module: str) -> dict[str, Any]:
    contributes: dict[str, list[dict[str, Any]]] = {}
    for key, starter in starters.items():
        for kind, contribution in {STARTER_KINDS[key]: starter.contribution, **starter.companions}.items():
            filled = json.dumps(contribution).replace("{name}", name).replace("{module}", module)
            contributes.setdefault(kind, []).append(json.loads(filled))
    runtime = {"kind": "none"}
    if any(each.module for each in starters.values()):
        runtime = dict(PYTHON_RUNTIME)
    if any(each.registrations for each in starters.values()):
        runtime["entry"] = f"{module}:extension"
    manifest = manifest_fields(identity, runtime, contributes)
    for key in STARTER_KINDS:
        if key in starters:
            manifest = _merged(manifest, starters[key].manifest)
    return manifest


def manifest_fields(identity: Identity, runtime: dict[str, str], contributes: dict[str, Any]) -> dict[str, Any]:
    return {
        "schema": _SCHEMA,
        "id": identity.id,
        "version": FIRST_VERSION,
        "display_name": identity.name,
        "description": "Say here, in a sentence or two, what the package does for its user.",
        "author": {"name": identity.publisher},
        "engines": {"amadeus_host_api": ">=0.1,<0.2"},
        "runtime": runtime,
        "contributes": contributes,
    }


def _merged(first: Any, second: Any) -> Any:
    """Objects key by key and arrays end to end, since two starters may both ask for permissions."""
    if isinstance(first, list):
        return [*first, *second]
    return first | {key: _merged(first[key], value) if key in first else value for key, value in second.items()}


def init_module(starters: Iterable[Starter]) -> str:
    # The first context source gets every query, and a memory source is of no use without them.
    handlers = sorted((each for each in starters if each.registrations), key=lambda each: not each.companions)
    if not handlers:
        return NO_RUNNER
    lines = [
        '"""The manifest\'s `runtime.entry`. It registers one handler for each contribution that has code."""\n',
        f"from {SDK_MODULE} import Extension\n",
        f"from . import {', '.join(sorted(each.module for each in handlers))}",
        "\nextension = Extension()",
        *(f"extension.{call}" for each in handlers for call in each.registrations),
    ]
    return "\n".join(lines) + "\n"
