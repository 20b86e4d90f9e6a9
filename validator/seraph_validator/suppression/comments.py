"""`# seraph-kit: ignore[RULE, ...]` at the end of a line of YAML."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

import yaml

from seraph_validator import catalogue
from seraph_validator.core import limits
from seraph_validator.core.context import Context
from seraph_validator.core.credentials import mask_source
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Rule
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import join
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote
from seraph_validator.results import Finding, IgnoreComment
from seraph_validator.suppression import never_hidden, profile_has

COMMENT = re.compile(r"#[ \t]*seraph-kit:[ \t]*ignore(?:[ \t]*\[([^]\[\n]*)\])?")


def find_comments(context: Context) -> Iterator[IgnoreComment]:
    """In every file that was read as YAML, or had its front matter read."""
    for name, text in sorted(context.texts.items()):
        if matches := _real_comments(text):
            masked, _ = mask_source(text.content, context.secrets)
            by_line: dict[tuple[int, int], list[str]] = {}
            for match in matches:
                named = (match[1] or "").replace(",", " ").split()
                context.meter.add(limits.IGNORED_RULES, len(named) or 1, name)
                by_line.setdefault(text.line_around(match.start()), []).extend(named)
            for (start, end), rules in by_line.items():
                line, _ = text.position(start)
                yield IgnoreComment(name, line, tuple(dict.fromkeys(rules)), masked[start:end].strip())


def _real_comments(text: Text) -> list[re.Match[str]]:
    """The same words inside a quoted or block scalar are a part of its value."""
    if text.yaml_span is None or not (matches := list(COMMENT.finditer(text.content, *text.yaml_span))):
        return []
    offset, source = text.yaml_span[0], text.content[slice(*text.yaml_span)]
    edges = []
    for token in yaml.scan(source, yaml.CBaseLoader if text.is_plain_yaml else yaml.SafeLoader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):
                # A comment may follow the `|` on its own line.
                start += len(source[start:end].partition("\n")[0])
            edges += [offset + start, offset + end]
    return [match for match in matches if bisect_right(edges, match.start()) % 2 == 0]


def without_ignored(findings: Sequence[Finding], comments: Sequence[IgnoreComment], root: str) -> list[Finding]:
    ignored = {(join(root, comment.file), comment.line, rule) for comment in comments for rule in comment.rules}
    return [
        each for each in findings if (each.file, each.line, each.rule) not in ignored or each.rule in never_hidden()
    ]


def check_comments(
    comments: Sequence[IgnoreComment],
    findings: Sequence[Finding],
    context: Context,
    could_have_fired: Callable[[str], bool],
) -> Iterator[Diagnostic]:
    """What is wrong with the comments themselves. `findings` are all that the package has, hidden or not."""
    fired = {(finding.file, finding.line, finding.rule) for finding in findings}
    known = catalogue.all_rules()
    vocabulary, places = Vocabulary(known), cache(partial(_places, context))

    def diagnostic(kind: Rule, comment: IgnoreComment, rule: str, message: str, hint: str) -> Diagnostic:
        place = places(comment.file, comment.line).get(rule, Place(comment.file))
        return Diagnostic(kind, place, message, hint)

    for comment in comments:
        if not comment.rules:
            hint = "write it as `# seraph-kit: ignore[RULE]`"
            yield diagnostic(
                common.INVALID_IGNORE, comment, "", "this comment names no rule, so it hides nothing", hint
            )
        for rule in comment.rules:
            if rule not in known:
                hint = vocabulary.hint(rule, "`seraph-kit explain` lists the rules")
                yield diagnostic(common.INVALID_IGNORE, comment, rule, f"unknown rule {quote(rule)}", hint)
            elif rule in never_hidden():
                message = f"{quote(rule)} cannot be hidden by a comment"
                yield diagnostic(common.INVALID_IGNORE, comment, rule, message, "remove it from the comment")
            elif (join(context.root, comment.file), comment.line, rule) in fired:
                continue
            elif profile_has(context.options.profile, rule) and could_have_fired(rule):
                message = f"there is no {quote(rule)} finding on this line to ignore"
                hint = "remove it, or move the comment to the end of the line that the finding points at"
                yield diagnostic(common.UNUSED_IGNORE, comment, rule, message, hint)


def _places(context: Context, file: str, line: int) -> dict[str, Place]:
    """Where each rule is named on a line. `""` is the whole comment."""
    found: dict[str, Place] = {}
    with suppress(ReadError):
        text = context.text(file)
        for match in COMMENT.finditer(text.content, *text.line_span(line)):
            found.setdefault("", text.at(*match.span()))
            for name in re.finditer(r"[^\s,]+", match[1] or ""):
                found.setdefault(name[0], text.at(match.start(1) + name.start(), match.start(1) + name.end()))
    return found
