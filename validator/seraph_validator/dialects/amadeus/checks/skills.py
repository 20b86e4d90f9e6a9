"""Rules for skills: the folder, and `SKILL.md` as the Host and the Agent Skills format read it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import join, walk
from seraph_validator.core.limits import KIB, MIB
from seraph_validator.core.parsing import front_matter
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.paths import follow, report_link
from seraph_validator.dialects.amadeus.model.protocol import SKILL_FILE
from seraph_validator.dialects.amadeus.rules import manifests as rules

if TYPE_CHECKING:
    from collections.abc import Iterator

    from seraph_validator.core.context import Context
    from seraph_validator.core.parsing.document import Document
    from seraph_validator.dialects.amadeus.model.manifest import Manifest

_MAX_FOLDER_BYTES = 16 * MIB
_MAX_FILE_BYTES = 256 * KIB


class Skill(NamedTuple):
    name: str
    place: Place


def check_skills(manifest: Manifest) -> list[Skill]:
    """Returns the skills that a Host would load."""
    context = manifest.context
    skills: dict[str, Skill] = {}
    names: dict[str, str | None] = {}
    seen: list[dict[str, Any]] = []
    for route, skill in manifest.contributions("skill"):
        at = (*route, "path")
        try:
            folder = "path" in skill and follow(manifest, at, skill["path"], "folder", "P2.missing_skill")
            if not folder or not _check_folder(manifest, at, folder) or context.options.reference:
                continue
            if folder not in names:
                names[folder] = None
                names[folder] = _check_skill_file(context, folder)
        except ReadError as error:
            context.report(error.diagnostic.with_upstream("P2.missing_skill" if context.options.reference else None))
            continue
        is_copy = skill in seen  # reported for its id
        seen.append(skill)
        if (name := names[folder]) in skills and not is_copy:
            message = f"a second skill is named {quote(name)}, which makes all of this package's skills unavailable"
            hint = "rename its folder and the `name` in its `SKILL.md`, or remove this entry"
            context.report(Diagnostic(rules.SKILL_NAME_CLASH, manifest.at(*at), message, hint))
        elif name:
            skills[name] = Skill(name, manifest.at(*at))
    return list(skills.values())


def _check_folder(manifest: Manifest, route: Route, folder: str) -> bool:
    """Whether there is a `SKILL.md` to read."""
    files, file = manifest.context.files, join(folder, SKILL_FILE)
    found = files.listing(folder).get(SKILL_FILE)
    if found != "file" and not (
        found == "link" and (manifest.layout.is_archive or os.path.isfile(join(files.root, file)))
    ):
        _report_no_skill_file(manifest, route, folder)
        return False
    contents = list(walk(files, folder))
    if link := next((name for name, kind in contents if kind == "link"), None):
        report_link(manifest, route, link)
    elif (size := sum(files.size(name) for name, kind in contents if kind == "file")) > _MAX_FOLDER_BYTES:
        message = f"the skill's files have {size:,} bytes in all, and the limit is 16 MiB"
        hint = "move large files out of the skill's folder"
        manifest.report(Diagnostic(rules.TOO_LARGE, manifest.at(*route), message, hint, upstream="P2.skill_too_large"))
    return found == "file"


def _report_no_skill_file(manifest: Manifest, route: Route, folder: str) -> None:
    listing, path = manifest.context.files.listing(folder), manifest.get(*route)
    rule, message = common.MISSING_FILE, f"{quote(path)} holds no `SKILL.md`"
    hint = "create it, with `name` and `description` in its front matter"
    if SKILL_FILE in listing:
        what = "a link to no file" if listing[SKILL_FILE] == "link" else "not a regular file"
        message, hint = f"{quote(join(path, SKILL_FILE))} is {what}", "put the file itself in its place"
    elif near := next((name for name in sorted(listing) if name.lower().startswith(("skill.md", "skills.md"))), None):
        rule = common.PATH_CASE if near.lower() == "skill.md" else rule
        message, hint = f"{quote(path)} holds {quote(near)}, but a Host looks for exactly `SKILL.md`", "rename the file"
    manifest.report(Diagnostic(rule, manifest.at(*route), message, hint, upstream="P2.missing_skill"))


def _check_skill_file(context: Context, folder: str) -> str | None:
    """Returns the skill's name, if that is sound."""
    file = join(folder, SKILL_FILE)
    if (size := context.files.size(file)) > _MAX_FILE_BYTES:
        message = f"`SKILL.md` has {size:,} bytes, and the limit is 256 KiB"
        raise ReadError(rules.TOO_LARGE, Place(file), message, "move details into files beside it, and refer to them")
    text = context.text(file)
    start, end, _ = front_matter.locate(text)
    document = read_yaml(text, start, end)
    found = schema_errors(document, "amadeus/skill")
    for diagnostic in (*document.diagnostics, *(error.diagnostic for error in found)):
        context.report(diagnostic)
    if not isinstance(document.value, dict):
        return None
    for key, expected in _optional_field_faults(document.value):
        message = f"the Agent Skills format wants {quote(key)} to be {expected}"
        hint = "the Host ignores this key, but other tools that read skills may refuse it"
        context.report(Diagnostic(rules.AGENT_SKILLS_FIELD, document.key_at(key), message, hint))
    is_sound = "name" in document.value and all(error.route != ("name",) for error in found)
    return _checked_name(context, document, folder.rpartition("/")[2]) if is_sound else None


def _checked_name(context: Context, document: Document, folder_name: str) -> str | None:
    name: str = document.value["name"]
    if name == folder_name:
        return name
    message = f"the skill is named {quote(name)}, but its folder is {quote(folder_name)}, and a Host needs them equal"
    hint = f"rename the folder to {quote(name)}, and change its `path` in the manifest"
    if folder_name.replace("-", "").isalnum() and folder_name.islower():
        hint = f"write {quote(f'name: {folder_name}')}; or {hint}"
    context.report(Diagnostic(rules.SKILL_FOLDER_NAME, document.at("name"), message, hint))
    return None


def _optional_field_faults(fields: dict[Any, Any]) -> Iterator[tuple[str, str]]:
    compatibility, metadata = fields.get("compatibility", "any"), fields.get("metadata", {})
    if not isinstance(compatibility, str) or not 1 <= len(compatibility) <= 500:
        yield "compatibility", "text of 1 to 500 characters"
    if not isinstance(metadata, dict) or not all(isinstance(part, str) for pair in metadata.items() for part in pair):
        yield "metadata", "a mapping from text to text"
    for key in ("license", "allowed-tools"):
        if not isinstance(fields.get(key, ""), str):
            yield key, "one text"
