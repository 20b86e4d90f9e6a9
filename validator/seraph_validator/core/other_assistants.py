"""Where other assistants keep Agent Skills and MCP settings. `migrate` reads them, and `validate` points to it."""

import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder, join
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.wording import counted, series

SKILL_FILE = "SKILL.md"
_ONLY_MCP = r"(?i)(?:\.|.+[_.-])?mcp(?:[_-](?:config|settings))?\.jsonc?|claude_desktop_config\.json"
_ALSO_MCP = r"settings(?:\.local)?\.json|opencode\.jsonc?|config\.toml|\.claude\.json|gemini-extension\.json"
_SERVERS_KEY = rb'(?:mcpServers|"servers|"context_servers|"mcp)"\s*:|\[mcp_servers'
# Such as `.kiro/settings` and `.codeium/windsurf`.
_INNER_FOLDERS = ("settings", "windsurf")
_DEEPEST_SKILL = 4


class Places(NamedTuple):
    """Paths relative to `folder`."""

    folder: Folder
    skills: list[str]
    """The `SKILL.md` of each."""
    settings: list[str]
    skipped: dict[str, str]
    """What may hold more and was not searched, with the reason."""


def find_places(path: str) -> Places:
    """At a file, a skill, a folder of skills or a project. A file that is no skill is taken for MCP settings."""
    if not os.path.isdir(path):
        parent, name = os.path.split(os.path.realpath(path))
        is_skill = name.lower().endswith(".md")
        return Places(Folder(parent), [name] if is_skill else [], [] if is_skill else [name], {})
    places = Places(Folder(path), [], [], {})
    hidden = [name for name in _folders(places, "") if name.startswith(".")]
    inner = [join(name, each) for name in hidden for each in _INNER_FOLDERS]
    for folder in ("", *hidden, *inner):
        places.settings.extend(_settings_in(places, folder))
    holds_skills = "skill" in os.path.basename(places.folder.real_path("")).lower()
    seen: set[str] = set()
    _find_skills(places, "", _DEEPEST_SKILL if holds_skills else 1, seen)
    if not _skill_file(places, ""):
        collections = ["skills", *(join(each, "skills") for each in hidden)]
        for name in collections:
            _find_skills(places, name, _DEEPEST_SKILL, seen)
        is_collection = holds_skills and not os.path.isdir(places.folder.path("skills"))
        _note_strays(places, ["", *collections] if is_collection else collections)
    return places


def describe_contents(path: str) -> str | None:
    """What `migrate` would find at a path, in a few words."""
    folder, skills, settings, _ = find_places(path)
    if not os.path.isdir(path):
        if any(name.lower() == SKILL_FILE.lower() for name in skills):
            return "an Agent Skill"
        return "another assistant's list of MCP servers" if any(is_mcp_settings(folder, n) for n in settings) else None
    found = [counted(len(skills), "Agent Skill")] if skills else []
    return " and ".join([*found, f"MCP settings in {series(settings, 'and')}"] if settings else found)


def migrate_command(path: str, dialect: str | None) -> str:
    """One that can be pasted into a shell."""
    # A package may not be made inside the skill that it is made of.
    folder = "../my-package" if os.path.isfile(SKILL_FILE) else "my-package"
    words = [f"./{path}" if path.startswith("-") else path, folder, "--id", "my.package", "--name", "My package"]
    words += ["--dialect", dialect] if dialect else []
    return "seraph-kit migrate " + (subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))


def is_settings_name(name: str) -> bool:
    """Whether a file of this name holds MCP settings and nothing else."""
    return bool(re.fullmatch(_ONLY_MCP, name))


def is_mcp_settings(folder: Folder, name: str) -> bool:
    """By its name, or by a key in its text, which need not parse."""
    with suppress(ReadError):
        return is_settings_name(os.path.basename(name)) or bool(re.search(_SERVERS_KEY, folder.read(name)))
    return False


def _settings_in(places: Places, folder: str) -> Iterator[str]:
    if places.folder.leads_outside(folder):
        return
    for name in _listing(places, folder):
        path = join(folder, name)
        is_candidate = is_settings_name(name) or re.fullmatch(_ALSO_MCP, name)
        if is_candidate and _is_inside(places, path) and is_mcp_settings(places.folder, path):
            yield path


def _find_skills(places: Places, folder: str, depth: int, seen: set[str]) -> None:
    if not os.path.isdir(places.folder.path(folder)) or not _is_inside(places, folder):
        return
    if file := _skill_file(places, folder):
        if (real := places.folder.real_path(folder)) not in seen:
            seen.add(real)
            places.skills.append(file)
    elif depth and len(seen) >= limits.PACKAGE_FILES:
        places.skipped[folder] = f"the search ends after {limits.PACKAGE_FILES:,} folders"
    elif depth and (visit := f"{depth} {places.folder.real_path(folder)}") not in seen:
        seen.add(visit)
        for name in _folders(places, folder):
            _find_skills(places, name, depth - 1, seen)


def _note_strays(places: Places, collections: list[str]) -> None:
    """What lies among skills and is none was probably meant to be one."""
    used = {"/".join(path.split("/")[:depth]) for path in places.skills for depth in (1, 2, 3)}
    for folder in (each for each in collections if not places.folder.leads_outside(each)):
        for name in _listing(places, folder):
            path = join(folder, name)
            is_stray = not name.startswith((".", "README")) and not is_tool_folder(name) and path not in used
            if is_stray and os.path.isdir(places.folder.path(path)):
                if _is_inside(places, path) and not _skill_file(places, path):
                    places.skipped[path] = f"it holds no `{SKILL_FILE}`"
            elif is_stray and name.endswith(".md") and folder != "skills":  # those are a host's own
                places.skipped[path] = "a skill has a folder of its own: to move this file, name it as the source"


def _skill_file(places: Places, folder: str) -> str | None:
    return next((join(folder, name) for name in _listing(places, folder) if name.lower() == "skill.md"), None)


def _folders(places: Places, folder: str) -> list[str]:
    names = (join(folder, name) for name in _listing(places, folder) if not is_tool_folder(name))
    return [name for name in names if os.path.isdir(places.folder.path(name)) and _is_inside(places, name)]


def _listing(places: Places, folder: str) -> list[str]:
    try:
        return sorted(places.folder.listing(folder))
    except ReadError as error:
        places.skipped[folder or "."] = error.diagnostic.message
        return []


def _is_inside(places: Places, name: str) -> bool:
    if places.folder.leads_outside(name):
        places.skipped[name] = "a link puts it outside the source, and is not followed"
    return name not in places.skipped
