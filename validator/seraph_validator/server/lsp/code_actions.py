"""Quick fixes and fix-all. `commands/fix` has the edits."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from seraph_validator.commands.fix.quick_fixes import QuickFix, fix_all, quick_fixes
from seraph_validator.server.lsp.diagnostics import diagnostic_for, span_of
from seraph_validator.server.lsp.positions import line_end_of
from seraph_validator.server.lsp.requests import Subject, subject_of
from seraph_validator.server.lsp.session import Session
from seraph_validator.server.problems import Problem

QUICK_FIX = "quickfix"
FIX_ALL = "source.fixAll.seraph-kit"

_MOST_PROBLEMS = 10
"""For one request. Each offer is tried on the whole package, and editors ask whenever the selection changes."""
_MOST_SHARES = 0.25
"""So a large package gets offers for fewer problems, and one that uses more than this part of a limit gets none."""


def code_actions(ls: Session, params: types.CodeActionParams) -> list[types.CodeAction] | None:
    only = params.context.only

    def is_wanted(kind: str) -> bool:
        return not only or any(f"{kind}.".startswith(f"{each}.") for each in _names(only))

    with subject_of(ls, params.text_document.uri) as subject:
        if subject is None:
            return None
        most = int(_MOST_SHARES / max(subject.project.share_of(subject.location), _MOST_SHARES / _MOST_PROBLEMS))
        problems = _problems_near(ls, subject, params.range)[:most] if is_wanted(QUICK_FIX) else []
        actions = list(_quick_fixes(ls, subject, problems))
        may_help = only or (most and any(problem.finding.fix for problem in subject.problems))
        if may_help and is_wanted(FIX_ALL) and (fix := fix_all(subject.location, subject.files, subject.options)):
            actions.append(types.CodeAction(fix.title, FIX_ALL, edit=_workspace_edit(ls, subject, fix)))
    return actions


def _names(kinds: Sequence[types.CodeActionKind | str]) -> list[str]:
    return [kind.value if isinstance(kind, types.CodeActionKind) else kind for kind in kinds]


def _quick_fixes(ls: Session, subject: Subject, problems: list[Problem]) -> Iterator[types.CodeAction]:
    offered: list[QuickFix] = []
    for problem in problems:
        for fix in quick_fixes(problem.finding, subject.location, subject.files, subject.options):
            if fix not in offered:
                offered.append(fix)
                yield types.CodeAction(
                    fix.title,
                    QUICK_FIX,
                    diagnostics=[diagnostic_for(problem, subject.text, ls.positions)],
                    is_preferred=fix.kind == "fix" or None,
                    edit=_workspace_edit(ls, subject, fix),
                )


def _problems_near(ls: Session, subject: Subject, where: types.Range) -> list[Problem]:
    """Those in the range, then the others on its lines."""
    text = subject.text
    start, end = sorted(ls.positions.offset(text, each) for each in (where.start, where.end))

    def within(first: int, last: int, problem: Problem) -> bool:
        problem_start, problem_end = span_of(problem, text)
        return problem_start <= last and first <= problem_end

    lines = text.line_around(start)[0], text.line_around(end)[1]
    near = [each for each in subject.problems if each.location == subject.location and within(*lines, each)]
    return sorted(near, key=lambda problem: not within(start, end, problem))


def _workspace_edit(ls: Session, subject: Subject, fix: QuickFix) -> types.WorkspaceEdit:
    changes = {}
    for name, edits in fix.edits.items():
        path = subject.files.real_path(name)
        text, line_end = ls.text_at(uri := ls.uri_of(path), path), line_end_of(ls.model.source_of(path))
        changes[uri] = [
            types.TextEdit(ls.positions.range(text, edit.start, edit.end), edit.text.replace("\n", line_end))
            for edit in edits
        ]
    if not ls.capability("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(changes)
    # With versions, the editor refuses an edit to text that has changed since.
    documents = [types.OptionalVersionedTextDocumentIdentifier(uri, ls.version_of(uri)) for uri in changes]
    return types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(each, changes[each.uri]) for each in documents])
