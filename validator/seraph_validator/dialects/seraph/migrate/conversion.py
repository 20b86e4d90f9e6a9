"""Other assistants' skills and servers, as Seraph's files."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from seraph_validator.core.credentials import Masker
from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.values import as_mapping, as_names, slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.migration import (
    CannotMove,
    Names,
    Remark,
    Server,
    Setting,
    Skill,
    Source,
    Value,
    placeholders_in,
    traceable,
)
from seraph_validator.dialects.seraph.migrate.contents import Contents, Item
from seraph_validator.dialects.seraph.releases import Release

_SWITCHES = ("user_invocable", "enabled")
_SKILL_FIELDS = ("name", "description", "user-invocable", "disable-model-invocation", "allowed-tools")


def add_converted(release: Release, source: Source, contents: Contents) -> None:
    bundled = (name for package in release.core_packages.values() for name in package.get("skills", ()))
    loose = (PurePosixPath(path).stem for path, item in contents.items.items() if item.type == "skills")
    names = Names("-", (*bundled, *loose))
    # The workspace's own servers were read after these skills.
    known = Masker(traceable(source.secrets))
    for skill in source.skills:
        if any(known.spans(f"{skill.description}\n{skill.body}")):
            contents.left.append((skill.source, "it holds what looks like a credential"))
            continue
        name = names.unused(re.sub("-{3,}", "-", skill.name))
        _add(contents, "skills", skill, name, *_skill_file(skill, name))
    for server in (each.remote or each for each in source.servers):
        if not server.url:
            contents.left.append((server.source, "it is a local program (stdio), and Seraph reaches servers by HTTP"))
            continue
        name = contents.server_names.unused(server.name.strip() or "server")
        try:
            _add(contents, "mcp_servers", server, name, *_server_file(server, name, contents.vault_keys))
        except CannotMove as reason:
            contents.left.append((server.source, str(reason)))


def _add(contents: Contents, key: str, origin: Skill | Server, name: str, text: str, remarks: list[Remark]) -> None:
    if name != origin.name:
        said = f"it is now named {quote(name)}, since its own name is taken or cannot be used"
        remarks.insert(0, Remark("changed", origin.source, said))
    contents.add_named(name, Item(origin.source, key, text.encode(), remarks=[*origin.remarks, *remarks]))


def _skill_file(skill: Skill, name: str) -> tuple[str, list[Remark]]:
    # Seraph ends the front matter at the next three hyphens, wherever they are.
    description = re.sub("-{3,}", "\u2014", skill.description)
    fields: dict[str, Any] = {
        "name": name,
        "description": description,
        "user_invocable": skill.fields.get("user-invocable") is not False,
    }
    # A skill may have been written for Seraph too.
    fields |= {key: skill.fields[key] for key in _SWITCHES if isinstance(skill.fields.get(key), bool)}
    if tools := as_names(as_mapping(skill.fields.get("requires")).get("tools")):
        fields["requires"] = {"tools": tools}
    changes = ["three hyphens in its description became a dash"] if description != skill.description else []
    if skill.fields.get("disable-model-invocation") is True:
        fields["enabled"] = False
        changes.append("it starts switched off, since it was meant to be used only on request")
    remarks = [Remark("changed", skill.source, each) for each in changes]
    remarks += [Remark("lost", skill.source, each) for each in _skill_losses(skill, fields)]
    return f"---\n{yaml_writer.dump(fields)}---\n{skill.body}", remarks


def _skill_losses(skill: Skill, kept: dict[str, Any]) -> Iterator[str]:
    if skill.files:
        yield f"{series(skill.files, 'and')}: a Seraph skill is one file, with no scripts or references"
    if skill.fields.get("allowed-tools"):
        yield "`allowed-tools`: Seraph's tools have other names, so list those that it needs under `requires.tools`"
    if others := [key for key in skill.fields if key not in _SKILL_FIELDS and key not in kept]:
        yield f"{series(others, 'and', most=len(others))}: Seraph does not read this"
    if filled := placeholders_in(skill):
        yield f"{series(filled, 'and')}: Seraph fills in nothing, so the model sees this as written"


def _server_file(server: Server, name: str, vault_keys: Names) -> tuple[str, list[Remark]]:
    """Raises `CannotMove`."""
    remarks: list[Remark] = []
    fields: dict[str, Any] = {"name": name, "description": server.description}
    fields |= {"url": "".join(_address(server, remarks)), "transport": "streamable-http"}
    fields["headers"] = {
        header: "".join(_header(server, value, vault_keys, remarks)) for header, value in server.headers.items()
    }
    fields = {key: value for key, value in fields.items() if value} | ({} if server.is_enabled else {"enabled": False})
    return yaml_writer.dump(fields), remarks


def _address(server: Server, remarks: list[Remark]) -> Iterator[str]:
    for part in server.url:
        if isinstance(part, Setting) and part.is_secret:
            raise CannotMove("its address holds a credential, and only a header can refer to Seraph's vault")
        yield part if isinstance(part, str) else _default(server, part, remarks)


def _default(server: Server, setting: Setting, remarks: list[Remark]) -> str:
    if not setting.default:
        raise CannotMove(f"its address depends on {quote(setting.name)}, and Seraph fills in no variable there")
    remarks.append(Remark("changed", server.source, f"{quote(setting.name)} is replaced by its default"))
    return setting.default


def _header(server: Server, value: Value, vault_keys: Names, remarks: list[Remark]) -> Iterator[str]:
    for part in value:
        if isinstance(part, str):
            yield part
        elif part.default:
            yield _default(server, part, remarks)
        elif part.origin == "environment" and re.fullmatch(r"(?a)\w+", part.name):
            remarks.append(Remark("to set", server.source, f"{quote(part.name)}, in Seraph's environment"))
            yield f"${{{part.name}}}"
        else:
            key = vault_keys.unused(slug(f"{server.name} {part.name}", "_") or "key")
            what = (
                f"the credential of its {quote(part.name)} header"
                if part.origin == "removed"
                else f"the value of {quote(part.name)}"
            )
            remarks.append(Remark("to set", server.source, f"{quote(key, 200)}, in Seraph's vault, to {what}"))
            yield f"${{vault:{key}}}"
