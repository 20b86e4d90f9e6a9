"""Completion, hover and go-to-definition. `commands/assist` has the answers."""

import os
import re

from lsprotocol import types

from seraph_validator.commands import assist
from seraph_validator.server.lsp.diagnostics import offset_of, span_of
from seraph_validator.server.lsp.requests import subject_of
from seraph_validator.server.lsp.session import Session

TRIGGERS = [" ", '"', "[", "{", ".", "/"]
"""Each begins a value, an item, a template or the next part of a path. Editors ask after letters of themselves."""

_KINDS: dict[assist.Kind, types.CompletionItemKind] = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.Value,
    "tool": types.CompletionItemKind.Function,
    "file": types.CompletionItemKind.File,
    "folder": types.CompletionItemKind.Folder,
    "variable": types.CompletionItemKind.Variable,
    "reference": types.CompletionItemKind.Reference,
    "rule": types.CompletionItemKind.Enum,
}
_MARKUP = re.compile(r"(?P<code>(`+).+?\2)|\\(?P<escaped>[^\w\s]|_)|\*\*|^#+ ", re.MULTILINE)


def complete(ls: Session, params: types.CompletionParams) -> types.CompletionList | None:
    with subject_of(ls, params.text_document.uri) as subject:
        if subject is None:
            return None
        text, offset = subject.text, ls.positions.offset(subject.text, params.position)
        before = text.content[text.line_around(offset)[0] : offset]
        is_after_space = params.context and params.context.trigger_character == " "
        # A list that opened at each step of indentation, or between words, would be in the way.
        if is_after_space and not before.endswith((": ", "- ", ", ", "{ ")):
            return None
        found = assist.complete(subject.cursor(offset))
    formats = ls.capability("text_document.completion.completion_item.documentation_format")
    kinds = ls.capability("text_document.completion.completion_item_kind.value_set")
    items = []
    for index, each in enumerate(found.items):
        kind = _KINDS[each.kind]
        # A client that lists no kinds knows those of the protocol's first version.
        is_known = kind in kinds if kinds else kind <= types.CompletionItemKind.Reference
        item = types.CompletionItem(
            each.label,
            kind=kind if is_known else None,
            detail=each.detail or None,
            documentation=_content(each.documentation, formats) if each.documentation else None,
            sort_text=f"{index:05}",
            text_edit=types.TextEdit(ls.positions.range(text, each.start, each.end), each.text),
        )
        items.append(item)
    return types.CompletionList(found.is_incomplete, items)


def hover(ls: Session, params: types.HoverParams) -> types.Hover | None:
    with subject_of(ls, params.text_document.uri) as subject:
        if subject is None:
            return None
        offset = ls.positions.offset(subject.text, params.position)
        found = assist.hover(subject.cursor(offset))
    parts = [found] if found else []
    for problem in subject.problems:
        start, end = span_of(problem, subject.text)
        if start <= offset <= end and (explanation := assist.explain_rule(problem.finding.rule)):
            parts.append(assist.Hover(explanation, start, end))
    if not parts:
        return None
    markdown = "\n\n---\n\n".join(dict.fromkeys(each.markdown for each in parts))
    content = _content(markdown, ls.capability("text_document.hover.content_format"))
    return types.Hover(content, ls.positions.range(subject.text, parts[0].start, parts[0].end))


def definitions(ls: Session, params: types.DefinitionParams) -> list[types.Location] | None:
    with subject_of(ls, params.text_document.uri) as subject:
        if subject is None:
            return None
        found = assist.definitions(subject.cursor(ls.positions.offset(subject.text, params.position)))
        paths = [os.path.realpath(each.file) for each in found]
    locations = []
    for path, each in zip(paths, found, strict=True):
        # No editor opens a folder, or a member of an archive.
        if ls.model.has_file(path):
            text = ls.text_at(uri := ls.uri_of(path), path)
            start, end = offset_of(text, each.line, each.column), offset_of(text, each.end_line, each.end_column)
            locations.append(types.Location(uri, ls.positions.range(text, start, end)))
    return locations


def _content(markdown: str, formats: list[types.MarkupKind] | None) -> types.MarkupContent:
    if types.MarkupKind.Markdown in (formats or ()):
        return types.MarkupContent(types.MarkupKind.Markdown, markdown)
    plain = _MARKUP.sub(lambda match: match["code"] or match["escaped"] or "", markdown)
    return types.MarkupContent(types.MarkupKind.PlainText, plain)
