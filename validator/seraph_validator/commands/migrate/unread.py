"""What a source holds besides the places that are read, so that nothing stays behind unmentioned."""

import os
import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from seraph_validator import dialects
from seraph_validator.core import limits
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.files.paths import parents, relative_path
from seraph_validator.core.other_assistants import Places, is_settings_name
from seraph_validator.dialects.migration import Remark
from seraph_validator.options import Options
from seraph_validator.pipeline import load_package, open_files
from seraph_validator.search import search

_DEEPEST = 4
_NOT_SKILLS = r"\.(?:claude|codex|cursor|gemini|opencode|windsurf)/(?:agents?|commands?|prompts|rules|workflows)"
_INNER_SKILLS = r".+/\.[^/]+/skills"


def unread(places: Places) -> Iterator[Remark]:
    """For a source that is a folder."""
    yield from _own_manifests(places)
    read = {folder for path in places.skills for folder in parents(path)} | set(places.settings)
    own_name = os.path.basename(places.folder.real_path(""))
    for path in islice(_paths(places), limits.PACKAGE_FILES):
        if any(re.fullmatch(_NOT_SKILLS, each) for each in (path, f"{own_name}/{path}")):
            yield Remark("left", path, "slash commands, subagents and rules are not read")
        elif path not in read and (re.fullmatch(_INNER_SKILLS, path) or is_settings_name(posixpath.basename(path))):
            yield Remark("left", path, "it lies below the folders that are read: to move it, name it as the source")


def _own_manifests(places: Places) -> Iterator[Remark]:
    for name in dialects.manifest_names():
        if os.path.isfile(path := places.folder.path(name)):
            for location in search(path, Options()).packages:
                if load_package(location, open_files(location, Options()), Options()).package:
                    said = "the source is a package already, and its manifest is not read"
                    yield Remark("left", name, f"{said}: compare what it lists with the new package")


def _paths(places: Places) -> Iterator[str]:
    """Folders and settings files near the top. A skill's folder is accounted for by the skill."""
    root = places.folder.real_path("")
    skills = {posixpath.dirname(path) for path in places.skills}
    for folder, folders, files in os.walk(root):
        inner = "" if folder == root else relative_path(folder, root)
        if inner in skills or inner in places.skipped:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not is_tool_folder(name))
        names = [*folders, *sorted(filter(is_settings_name, files))]
        yield from (path for name in names if (path := posixpath.join(inner, name)) not in places.skipped)
        if inner.count("/") + 1 >= _DEEPEST:
            folders.clear()
