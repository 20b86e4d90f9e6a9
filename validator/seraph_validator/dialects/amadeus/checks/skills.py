"""Checks of skills: the folder, and `SKILL.md` as the Host and the Agent Skills format read it."""

from collections.abc import Generator, Iterator
from functools import lru_cache
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, join, walk
from seraph_validator.core.limits import KIB, MIB
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.spelling import proposing
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.paths import check_link, check_path, exists, listing, not_installed
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import SKILL_FILE
from seraph_validator.dialects.amadeus.rules import manifests as rules

_MAX_FOLDER_BYTES = 16 * MIB
_MAX_FILE_BYTES = 256 * KIB


def check_skill_folders(manifest: Manifest) -> Iterator[Diagnostic]:
    """All that the reference validator looks at: it never opens `SKILL.md`."""
    for route, skill in manifest.contributions("skill"):
        try:
            yield from _check_folder(manifest, (*route, "path"), skill["path"])
        except ReadError as error:
            yield error.diagnostic.with_upstream("P2.missing_skill")


def check_skills(manifest: Manifest) -> Iterator[Diagnostic]:
    """Also fills in `manifest.skills`."""
    names: dict[str, str | None] = {}
    seen: list[dict[str, Any]] = []
    for route, skill in manifest.contributions("skill"):
        if "path" not in skill:
            continue
        at, path = (*route, "path"), skill["path"]
        try:
            yield from _check_folder(manifest, at, path)
            if path not in names and exists(manifest, join(path, SKILL_FILE), "file"):
                names[path] = None
                names[path] = yield from _check_skill_file(manifest, manifest.installed.path(path))
        except ReadError as error:
            yield error.diagnostic
            continue
        is_copy = skill in seen  # reported for its id
        seen.append(skill)
        if (name := names.get(path)) in manifest.skills and not is_copy:
            message = f"a second skill is named {quote(name)}, which makes all of this package's skills unavailable"
            hint = "rename its folder and the `name` in its `SKILL.md`, or remove this entry"
            yield Diagnostic(rules.SKILL_NAME_CLASH, manifest.at(*at), message, hint)
        elif name:
            manifest.skills[name] = manifest.at(*at)


def _check_folder(manifest: Manifest, route: Route, path: str) -> Iterator[Diagnostic]:
    if not exists(manifest, path, "folder"):
        yield from check_path(manifest, route, path, "folder", "P2.missing_skill")
        return
    files, folder = manifest.installed, manifest.installed.path(path)
    found = listing(manifest, folder).get(SKILL_FILE)
    is_linked = found == "link" and (manifest.layout.is_archive or _leads_to_file(files, join(folder, SKILL_FILE)))
    if found != "file" and not is_linked:
        yield from not_installed(manifest, _no_skill_file(manifest, route, folder), join(folder, SKILL_FILE))
        return
    link, size = _link_and_size(files, folder)
    if link:
        yield from check_link(manifest, route, link)
    elif size > _MAX_FOLDER_BYTES:
        message = f"the skill's files have {size:,} bytes in all, and the limit is 16 MiB"
        hint = "move large files out of the skill's folder"
        yield Diagnostic(rules.TOO_LARGE, manifest.at(*route), message, hint, upstream="P2.skill_too_large")


@lru_cache(maxsize=4)
def _link_and_size(files: Files, folder: str) -> tuple[str | None, int]:
    """The first link below a folder, and the bytes in its files. Several entries may name one large folder."""
    contents = list(walk(files, folder))
    link = next((name for name, kind in contents if kind == "link"), None)
    return link, sum(files.size(name) for name, kind in contents if kind == "file")


def _no_skill_file(manifest: Manifest, route: Route, folder: str) -> Diagnostic:
    present, path = listing(manifest, folder), manifest.get(*route)
    rule, message = common.MISSING_FILE, f"{quote(path)} holds no `SKILL.md`"
    hint = "create it, with `name` and `description` in its front matter"
    if SKILL_FILE in present:
        what = "a link to no file" if present[SKILL_FILE] == "link" else "not a regular file"
        message, hint = f"{quote(join(path, SKILL_FILE))} is {what}", "put the file itself in its place"
    elif near := next((name for name in sorted(present) if name.lower().startswith(("skill.md", "skills.md"))), None):
        rule = common.PATH_CASE if near.lower() == "skill.md" else rule
        message, hint = f"{quote(path)} holds {quote(near)}, but a Host looks for exactly `SKILL.md`", "rename the file"
    return Diagnostic(rule, manifest.at(*route), message, hint, upstream="P2.missing_skill")


def _leads_to_file(files: Files, link: str) -> bool:
    try:
        files.read(link, limit=0)
    except ReadError as error:
        return error.diagnostic.rule is common.LIMIT_EXCEEDED
    return True


def _check_skill_file(manifest: Manifest, folder: str) -> Generator[Diagnostic, None, str | None]:
    """Returns the skill's name, if a Host accepts it."""
    file, folder_name = manifest.installed.source(join(folder, SKILL_FILE)), folder.rpartition("/")[2]
    if (size := manifest.context.files.size(file)) > _MAX_FILE_BYTES:
        message = f"`SKILL.md` has {size:,} bytes, and the limit is 256 KiB"
        raise ReadError(rules.TOO_LARGE, Place(file), message, "move details into files beside it, and refer to them")
    document, body = manifest.markdown(file)
    if any(mark in body for mark in ("](", "]:", "href=", "src=")):
        from seraph_validator.dialects.amadeus.checks.skill_links import check_links

        yield from check_links(manifest, folder, document.text, len(document.text.content) - len(body))
    errors = schema_errors(document, "amadeus/skill")
    yield from (*document.diagnostics, *(error.diagnostic for error in errors))
    if not isinstance(document.value, dict):
        return None
    for key, expected in _bad_optional_fields(document.value):
        message = f"the Agent Skills format wants {quote(key)} to be {expected}"
        hint = "the Host ignores this key, but other tools that read skills may refuse it"
        yield Diagnostic(rules.AGENT_SKILLS_FIELD, document.key_at(key), message, hint)
    if "name" not in document.value or any(error.route == ("name",) for error in errors):
        return None
    if (name := document.value["name"]) == folder_name:
        return folder_name
    message = f"the skill is named {quote(name)}, but its folder is {quote(folder_name)}, and a Host needs them equal"
    hint = f"rename the folder to {quote(name)}, and change its `path` in the manifest"
    if folder_name.replace("-", "").isalnum() and folder_name.islower():
        hint = proposing(name, folder_name, f"write {quote(f'name: {folder_name}')}; or {hint}")
    yield Diagnostic(rules.SKILL_FOLDER_NAME, document.at("name"), message, hint)
    return None


def _bad_optional_fields(fields: dict[Any, Any]) -> Iterator[tuple[str, str]]:
    compatibility, metadata = fields.get("compatibility", "any"), fields.get("metadata", {})
    if not isinstance(compatibility, str) or not 1 <= len(compatibility) <= 500:
        yield "compatibility", "text of 1 to 500 characters"
    if not isinstance(metadata, dict) or not all(isinstance(part, str) for pair in metadata.items() for part in pair):
        yield "metadata", "a mapping from text to text"
    for key in ("license", "allowed-tools"):
        if not isinstance(fields.get(key, ""), str):
            yield key, "one text"
