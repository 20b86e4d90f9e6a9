"""An Agent Skill as a part of an Amadeus package, which takes its folder nearly as it is."""

import posixpath
import re
from collections.abc import Iterator

import yaml

from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote, series
from seraph_validator.dialects.amadeus.migrate.part import Part
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, SKILL_FILE
from seraph_validator.dialects.migration import CannotMove, Names, Remark, Skill, placeholders_in, short_slug

_LONGEST_DESCRIPTION = 1024
_DESCRIPTIVE_FIELDS = ("name", "description", "license", "compatibility", "metadata", "version", "author", "tags")


def skill_part(skill: Skill, names: Names) -> Part:
    is_long_but_allowed = re.fullmatch(".{57,64}", skill.name) and slug(skill.name) == skill.name
    name = names.unused(skill.name if is_long_but_allowed else short_slug(skill.name, "skill"))
    folder, remarks = f"skills/{name}", list(skill.remarks)
    if name != skill.name:
        said = f"it is now named {quote(name)}: Amadeus needs a name of its own, in lower-case letters and digits"
        remarks.append(Remark("changed", skill.source, said))
    files = {f"{folder}/{SKILL_FILE}": _skill_file(skill, name)}
    losses = list(_losses(skill))
    for path in skill.files:
        try:
            if posixpath.basename(path) == MANIFEST or path.lower().endswith(".pth"):
                raise CannotMove("Amadeus refuses a wheel with such a file")
            files[f"{folder}/{path}"] = skill.read(path)
        except CannotMove as reason:
            losses.append(f"{quote(path)}: {reason}")
    remarks += [Remark("lost", skill.source, each) for each in losses]
    if filled := placeholders_in(skill):
        said = f"{series(filled, 'and')}: not a part of Amadeus's format, so the model may see this as written"
        remarks.append(Remark("to check", skill.source, said))
    entry = {"id": name if name[0].isalpha() else f"skill_{name}", "contract": "amadeus.skill/v0", "path": folder}
    return Part("skill", entry, remarks, files, [f"{folder}/{path}" for path in skill.executables])


def _skill_file(skill: Skill, name: str) -> bytes:
    fields = {"name": name, "description": skill.description[:_LONGEST_DESCRIPTION]}
    is_same = all(skill.fields.get(key) in (value, f"{value}\n") for key, value in fields.items())
    if skill.original and is_same and len(skill.fields["description"]) <= _LONGEST_DESCRIPTION:
        return skill.original
    # These two come first, and have the new values.
    written = yaml.safe_dump({**fields, **skill.fields, **fields}, sort_keys=False, allow_unicode=True, width=10**6)
    return f"---\n{written}---\n{skill.body}".encode()


def _losses(skill: Skill) -> Iterator[str]:
    if len(skill.description) > _LONGEST_DESCRIPTION:
        yield f"the end of its description: Amadeus allows {_LONGEST_DESCRIPTION:,} characters"
    if others := [key for key in skill.fields if key not in _DESCRIPTIVE_FIELDS]:
        yield f"{series(others, 'and', most=len(others))}: kept in the file, but the Amadeus Host does not act on it"
