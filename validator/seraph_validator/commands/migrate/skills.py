"""An Agent Skill, as a neutral `Skill`. It is read as leniently as the assistants read it."""

import os
import posixpath
import re
from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from seraph_validator.commands.migrate.source_files import SourceFiles
from seraph_validator.commands.migrate.values import ValueReader
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import walk
from seraph_validator.core.files.discovery import is_tool_folder
from seraph_validator.core.limits import Meter
from seraph_validator.core.other_assistants import SKILL_FILE, is_settings_name
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.parsing.yaml_surprises import lost_text
from seraph_validator.core.values import as_text, leaves
from seraph_validator.core.wording import in_quotes, quote, series
from seraph_validator.dialects.migration import CannotMove, Remark, Skill

_FENCE = re.compile(r"^---[ \t]*$", re.MULTILINE)
_ONE_LINE_FIELD = r"(?m)^([\w-]+: +)(\S.*)$(?!\n[ \t]+\S)"
_ENV_FILE = r"\.env(?:rc|\.(?!example$|sample$|template$).*)?|.+\.env"
_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini", "__pycache__")
_NOT_PORTABLE = r'[\x00-\x1f<>:"|?*\\\ud800-\udfff]|[. ](?:/|$)'


class SkillFolder(NamedTuple):
    """What stands beside a `SKILL.md`."""

    files: list[str]
    remarks: list[Remark]


def list_folder(files: SourceFiles, values: ValueReader, path: str, settings: Container[str]) -> SkillFolder:
    """Raises `CannotMove`. The credentials of a `.env` go to `values`, so do this before any file is copied."""
    folder, own = posixpath.split(path)
    found = SkillFolder([], [])
    if own.lower() != SKILL_FILE.lower():
        return found
    try:
        entries = list(walk(files.folder, folder, prune=lambda name: is_tool_folder(posixpath.basename(name))))
    except ReadError as error:
        raise CannotMove(error.diagnostic.message) from None
    seen = {own.casefold()}
    for name, kind in entries:
        inner, base = name.removeprefix(f"{folder}/"), posixpath.basename(name)
        if name == path or base in _LITTER or (kind == "folder" and not is_tool_folder(base)):
            continue
        if files.folder.leads_outside(name):
            reason = "a link puts it outside the source, and is not followed"
        elif kind == "folder":
            reason = "it belongs to a tool, and not to the skill"
        elif re.fullmatch(_ENV_FILE, base):
            found.remarks.extend(_env_remarks(files, values, path, name))
            reason = "such a file holds credentials"
        elif name in settings:
            continue
        elif is_settings_name(base):
            reason = "it holds MCP settings, which are migrated when they are named as the source"
        elif re.search(_NOT_PORTABLE, inner) or inner.casefold() in seen:
            reason = "Windows cannot store it under this name"
        else:
            seen.add(inner.casefold())
            found.files.append(inner)
            continue
        found.remarks.append(Remark("lost", path, f"{quote(inner)}: {reason}"))
    return found


def _env_remarks(files: SourceFiles, values: ValueReader, path: str, name: str) -> Iterator[Remark]:
    variables = files.variables(name)
    for variable, text in variables.items():
        values.variable(variable, text)
    if variables:
        names = series(variables, "and", most=len(variables))
        yield Remark("to set", path, f"{names}, wherever its scripts run: a package cannot give a skill a secret")


def read_skill(files: SourceFiles, path: str, beside: SkillFolder) -> Skill:
    """Raises `CannotMove`."""
    folder, own = posixpath.split(path)
    content = files.read_to_copy(path)
    fields, body, mended = _parse(path, content, files.meter)
    # An escape hides a credential from the search of the file's text.
    if any(any(files.known.spans(value)) for _, value in leaves(fields) if isinstance(value, str)):
        raise CannotMove("its front matter holds what looks like a credential")
    name, description = _line(fields.get("name")), _line(fields.get("description"))
    if not name:
        is_named_by_folder = own.lower() == SKILL_FILE.lower()
        name = os.path.basename(files.folder.real_path(folder)) if is_named_by_folder else own[: -len(".md")]
        name = name.encode(errors="replace").decode()
        mended.append(f"it had no `name`, and is now {quote(name)}")
    if not description:
        description = next(filter(None, (line.strip("# \t") for line in body.split("\n"))), "")[:200]
        mended.append("it had no `description`, so the first line of its text is used")
    if not description:
        raise CannotMove("it is empty")
    paths = {each: files.folder.path(posixpath.join(folder, each)) for each in beside.files}
    executables = frozenset(each for each in paths if os.name != "nt" and os.access(paths[each], os.X_OK))
    remarks = [*(Remark("changed", path, each) for each in mended), *beside.remarks]
    if outside := _files_outside(files, folder, body):
        remarks.append(Remark("to check", path, f"it refers to {series(outside, 'and')}, outside its own folder"))
    original, read = None if mended else content, files.reader_in(folder)
    return Skill(path, name, description, fields, body, original, beside.files, executables, read, remarks)


def _files_outside(files: SourceFiles, folder: str, body: str) -> list[str]:
    """Skills often share a file, which is a part of none of them."""
    named = dict.fromkeys(re.findall(r"(?<![\w./])\.\./[\w./-]{0,200}\w", body))
    return [each for each in named if os.path.isfile(files.folder.path(posixpath.join(folder, each)))]


def _parse(path: str, content: bytes, meter: Meter) -> tuple[dict[Any, Any], str, list[str]]:
    """The front matter, the text after it, and what had to be mended. Raises `CannotMove`."""
    try:
        text = decode(path, content)
        text.require_narrow()
    except ReadError as error:
        raise CannotMove(f"{error.diagnostic.message}: {error.diagnostic.hint}") from None
    opening = _FENCE.match(text.content.lstrip())
    if not opening:
        return {}, text.content, []
    start = len(text.content) - len(opening.string) + opening.end()
    closing = _FENCE.search(text.content, start)
    if not closing:
        raise CannotMove("its front matter is never closed: add a `---` line after the last field")
    mended = [] if (start, closing[0]) == (3, "---") else ["removed the white space around a `---` line"]
    # Line numbers stay those of the file.
    source = "\n" * text.content.count("\n", 0, start) + text.content[start : closing.start()]
    return _fields(Text(path, source, meter), mended), text.content[closing.end() + 1 :], mended


def _fields(text: Text, mended: list[str], *, may_quote: bool = True) -> dict[Any, Any]:
    try:
        document = read_yaml(text)
    except ReadError as error:
        if not may_quote:
            found = error.diagnostic
            line, _ = text.position(found.place.start or 0)
            raise CannotMove(f"in line {line}, {found.message}: {found.hint}") from None
        mended.append("quoted the values that were not valid YAML")
        quoted = Text(text.name, re.sub(_ONE_LINE_FIELD, _quoted, text.content), text.meter)
        return _fields(quoted, mended, may_quote=False)
    if not isinstance(document.value, dict | None):
        raise CannotMove("its front matter is not a mapping of fields")
    if (whole := _with_lost_text(document)) != text.content:
        mended.append("quoted the values of which YAML would drop a part, such as all after ` #`")
        return _fields(Text(text.name, whole, text.meter), mended, may_quote=False)
    mended += [each.message for each in document.diagnostics if each.is_error]
    return document.value or {}


def _with_lost_text(document: Document) -> str:
    """In `Fix ticket #12`, YAML takes the number for a comment."""
    keys = {each.place.route for each in lost_text(document)}

    def whole(field: re.Match[str]) -> str:
        is_cut = (field[1].partition(":")[0],) in keys and field[2][0] not in '"\u201c\u2018\u201e'
        return field[1] + in_quotes(field[2].rstrip()) if is_cut else field[0]

    return re.sub(_ONE_LINE_FIELD, whole, document.text.content)


def _quoted(field: re.Match[str]) -> str:
    """Assistants take a colon in a sentence, or a hint such as `[file] [line]`, for text. YAML refuses them."""
    value = field[2].rstrip()
    has_colon = value[0] not in "\"'|>[{&!#" and ": " in f"{value} "
    is_refused = has_colon or re.match(r"[`@*%]|\[[^\]]*\] *[^\s#,\]]", value)
    return field[1] + in_quotes(value) if is_refused else field[0]


def _line(value: object) -> str:
    return str(value) if type(value) in (int, float) else as_text(value)
