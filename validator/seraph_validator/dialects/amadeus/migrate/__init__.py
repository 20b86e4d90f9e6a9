"""Skills and MCP servers as one valid Amadeus package, less whatever a Host would refuse."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from seraph_validator.core.addresses import http_host
from seraph_validator.dialects.amadeus.migrate.part import Part
from seraph_validator.dialects.amadeus.migrate.servers import ServerWriter
from seraph_validator.dialects.amadeus.migrate.skills import skill_part
from seraph_validator.dialects.amadeus.model.package import Layout
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, MAX_MANIFEST_BYTES
from seraph_validator.dialects.amadeus.model.templates import PYTHON
from seraph_validator.dialects.amadeus.scaffold import (
    NO_RUNNER,
    PYTHON_RUNTIME,
    as_project,
    manifest_fields,
    manifest_text,
    require_sound_manifest,
    wheel_note,
)
from seraph_validator.dialects.migration import CannotMove, Migration, Names, Remark, Server, Skill, Source
from seraph_validator.dialects.scaffolding import FixFiles, Identity, NewPackage

_MOST = {"skill": (32, "skills"), "mcp_server": (16, "servers")}
_MOST_SETTINGS = 64
# A wheel may have 10,000 members, and a few of them are its own.
_MOST_FILES = 9_990


def migrate(source: Source, identity: Identity, fix: FixFiles, wheel: bool = False) -> Migration:
    """Raises `UsageError` for an id or a name that a Host would refuse."""
    any_skill = Part("skill", {"id": "any", "contract": "amadeus.skill/v0", "path": "any"}, ())
    require_sound_manifest(manifest_text(_manifest(identity, [any_skill])))
    parts: list[Part] = []
    remarks: list[Remark] = []
    counts: Counter[str] = Counter()
    names, ids, keys = Names("-"), Names("-"), Names("_", ["project_folder"])
    found: list[Skill | Server] = [*source.skills, *source.servers]
    for each in found:
        kind = "skill" if isinstance(each, Skill) else "mcp_server"
        try:
            if counts[kind] == _MOST[kind][0]:
                raise CannotMove("an Amadeus package holds at most {} {}".format(*_MOST[kind]))
            part = skill_part(each, names) if isinstance(each, Skill) else ServerWriter(each, ids, keys).part()
            _require_room(identity, [*parts, part])
            _require_valid(identity, part, fix)
        except CannotMove as reason:
            remarks.append(Remark("left", each.source, str(reason)))
            continue
        parts.append(part)
        counts[kind] += 1
        remarks += part.remarks
    if not parts:
        return Migration(NewPackage({}), remarks)
    files: Mapping[str, str | bytes] = _files(identity, parts)
    if wheel or any(part.entry.get("command") == PYTHON for part in parts):
        files = as_project(identity, {"__init__.py": NO_RUNNER, **files})
    prefix = list(files)[-1].removesuffix(MANIFEST)
    executables = [prefix + path for part in parts for path in part.executables if path in part.files]
    return Migration(NewPackage(files, [*_notes(parts), wheel_note(files)]), remarks, executables)


def _require_room(identity: Identity, parts: Sequence[Part]) -> None:
    if len({key for part in parts for key in part.config}) > _MOST_SETTINGS:
        raise CannotMove(f"an Amadeus package holds at most {_MOST_SETTINGS} settings")
    if sum(len(part.files) for part in parts) > _MOST_FILES:
        raise CannotMove("the package would have more files than Amadeus allows in a wheel")
    if len(_manifest_bytes(identity, parts)) > MAX_MANIFEST_BYTES:
        raise CannotMove("the manifest would be larger than Amadeus allows")


def _require_valid(identity: Identity, part: Part, fix: FixFiles) -> None:
    """Each part is judged in a package of its own, so that an error has one cause."""
    for finding in fix(_files(identity, [part]), Layout("folder", MANIFEST)).findings:
        if finding.severity == "error":
            raise CannotMove(finding.message)


def _files(identity: Identity, parts: Sequence[Part]) -> dict[str, bytes]:
    files = {path: content for part in parts for path, content in part.files.items()}
    return files | {MANIFEST: _manifest_bytes(identity, parts)}


def _manifest_bytes(identity: Identity, parts: Sequence[Part]) -> bytes:
    return manifest_text(_manifest(identity, parts)).encode()


def _manifest(identity: Identity, parts: Sequence[Part]) -> dict[str, Any]:
    contributes: dict[str, list[dict[str, Any]]] = {}
    for part in parts:
        contributes.setdefault(part.kind, []).append(part.entry)
    servers = contributes.get("mcp_server", [])
    commands = {each["command"] for each in servers if "command" in each}
    hosts = {http_host(each["url"].partition("${")[0]) for each in servers if "url" in each}
    hosts = {host if host and re.fullmatch(r"[a-z0-9-]+(?:\.[a-z0-9-]+)*", host) else "*" for host in hosts}
    disclosed = {"network": sorted(map(str, hosts)), "process": sorted(commands - {PYTHON})}
    disclosed = {key: names for key, names in disclosed.items() if names}
    config = {key: field for part in parts for key, field in part.config.items()}
    optional = {"config": config, "permissions": {"os": disclosed} if disclosed else {}}
    manifest = manifest_fields(identity, PYTHON_RUNTIME if PYTHON in commands else {"kind": "none"}, contributes)
    return manifest | {key: value for key, value in optional.items() if value}


def _notes(parts: Sequence[Part]) -> Iterator[str]:
    if any("command" in part.entry for part in parts):
        yield "Amadeus does not start a server in your project. Add the hosts and folders it uses to `permissions.os`."
    if any("url" in part.entry and "bearer_token" not in part.entry for part in parts):
        yield "Amadeus does no OAuth: a server that had you sign in through a browser needs a `bearer_token`."
