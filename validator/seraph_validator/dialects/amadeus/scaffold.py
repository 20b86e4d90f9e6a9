"""A new Amadeus package: a plain folder, or a source project that builds a wheel."""

from __future__ import annotations

import json
import sys
from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.parsing.json_reader import read_json
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.values import slug
from seraph_validator.dialects.amadeus.model.protocol import (
    MANIFEST,
    SCHEMAS,
    SDK_MODULE,
    SKILL_FILE,
    TOPIC_CAPABILITIES,
)
from seraph_validator.dialects.scaffolding import FIRST_VERSION, Identity, NewPackage, fill_starter, require_sound

if TYPE_CHECKING:
    from collections.abc import Sequence

_SCHEMA = "amadeus.extension/v0"
_PYTHON = ">=3.10"
_TOPIC = "work.item.updated"


class _Code(NamedTuple):
    module: str
    function: str
    registrar: str


class _Starter(NamedTuple):
    kind: str
    contribution: dict[str, Any]
    code: _Code | None = None


def _voice(contribution_id: str, role: str, **fields: bool) -> dict[str, Any]:
    contract = f"amadeus.voice.{role}/v0"
    common = {"id": contribution_id, "contract": contract, "role": role, "deployment": "local", "languages": ["en"]}
    return common | fields


_SERVER = {
    "id": "server",
    "contract": "amadeus.mcp-server/v0",
    "transport": "http",
    "url": "${config.server_url}",
    "bearer_token": "${config.server_token}",
}
_SERVER_CONFIG = {
    "server_url": {"type": "url", "title": "Address of the MCP server", "required": True},
    "server_token": {"type": "string", "title": "Access token", "required": True, "secret": True},
}
# The base palette alone fails the Host's contrast check. These tokens pass it.
_THEME = {
    "id": "theme",
    "contract": "amadeus.ui.theme/v0",
    "base": "classic",
    "tokens": {
        "--bg": "#FAF8F5",
        "--accent": "#1E3A8A",
        "--accent-hover": "#172554",
        "--faint": "#5B6470",
        **dict.fromkeys(("--selection-bg", "--subtle-fill", "--selected-fill", "--focus-fill"), "#F0F2F5"),
    },
}
_FACTS = {
    "id": "facts",
    "contract": "amadeus.context.source/v0",
    "category": "knowledge",
    "max_tokens": 200,
    "deadline_ms": 200,
}
_WORK_LOG = {"id": "work-log", "contract": "amadeus.events.observer/v0", "topics": [_TOPIC]}
_STARTERS = {
    "voice_backend": _Starter(
        "voice_backend", _voice("voice", "tts", streaming=True), _Code("voice", "synthesize", "tts")
    ),
    "asr": _Starter(
        "voice_backend", _voice("recognition", "asr", speculative=False), _Code("recognition", "transcribe", "asr")
    ),
    "mcp_server": _Starter("mcp_server", _SERVER),
    "theme": _Starter("theme", _THEME),
    "context_source": _Starter("context_source", _FACTS, _Code("knowledge", "query_facts", "context_source")),
    "observer": _Starter("observer", _WORK_LOG, _Code("events", "on_event", "observer")),
}


def scaffold(identity: Identity, types: Sequence[str], wheel: bool = False) -> NewPackage:
    """`wheel` makes it a source project even if it has no code."""
    files = _files(identity, types, wheel=wheel)
    how = "build one with `python -m build --wheel`" if "pyproject.toml" in files else "`--wheel` scaffolds one"
    return NewPackage(files, [f"The experimental Amadeus Host installs only wheels: {how}."])


def _files(identity: Identity, types: Sequence[str], *, wheel: bool) -> dict[str, str]:
    name = next(each for each in identity.slugs if each[:1].isalpha())
    skill = _Starter("skill", {"id": name, "contract": "amadeus.skill/v0", "path": f"skills/{name}"})
    starters = [_STARTERS.get(key, skill) for key in types]
    handlers = {each.contribution["id"]: each.code for each in starters if each.code}
    module = _module_name(identity.id)
    files = _code_files(handlers) if handlers else {}
    if wheel and not handlers:
        files["__init__.py"] = '"""A package of data only. A Host runs no code from it."""\n'
    if skill in starters:
        files[f"skills/{name}/{SKILL_FILE}"] = fill_starter(__file__, "skill.md", name=yaml_writer.scalar(name))
    manifest = _manifest(identity, starters, module if handlers else None)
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


def _manifest(identity: Identity, starters: Sequence[_Starter], module: str | None) -> dict[str, Any]:
    contributes: dict[str, list[dict[str, Any]]] = {}
    for each in starters:
        contributes.setdefault(each.kind, []).append(each.contribution)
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
    if "mcp_server" in contributes:
        manifest["config"] = _SERVER_CONFIG
    if "observer" in contributes:
        grant = {"capability": TOPIC_CAPABILITIES[_TOPIC], "reason": "Keep a log of finished work items."}
        manifest["permissions"] = {"host": [grant]}
    return manifest


def _code_files(handlers: dict[str, _Code]) -> dict[str, str]:
    lines = [
        '"""The manifest\'s `runtime.entry`. It registers one handler for each contribution that has code."""\n',
        f"from {SDK_MODULE} import Extension\n",
        *(f"from .{code.module} import {code.function}" for code in sorted(handlers.values())),
        "\nextension = Extension()",
        *(f'extension.{code.registrar}("{name}")({code.function})' for name, code in handlers.items()),
    ]
    modules = {f"{code.module}.py": fill_starter(__file__, f"{code.module}.py.txt") for code in handlers.values()}
    return {"__init__.py": "\n".join(lines) + "\n", **modules}
