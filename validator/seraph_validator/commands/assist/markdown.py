"""The Markdown that an editor shows. A package's own words stay text in it."""

import json
from collections.abc import Callable, Iterable

from seraph_validator import catalogue
from seraph_validator.commands import tools
from seraph_validator.core.schema.walk import Subschema
from seraph_validator.core.wording import printable, series
from seraph_validator.dialects.assisting import Term
from seraph_validator.reporters.markdown_text import code, escape, prose

_LONGEST_QUOTATION = 500


def explain_rule(rule_id: str) -> str:
    """Empty for an id that no rule has."""
    rule = catalogue.all_rules().get(rule_id)
    if rule is None:
        return ""
    heading = f"**{rule.id}** ({rule.severity}): {prose(rule.summary)}"
    return _paragraphs([heading, prose(rule.explanation), f"Basis: {prose(rule.basis.rstrip('.'))}."])


def about_schema(schema: Subschema) -> str:
    if schema.is_forbidden:
        return ""
    choices = [each if isinstance(each, str) else json.dumps(each) for each in schema.values(examples=False)]
    is_choice = bool(schema.keyword("enum") or schema.keyword("const"))
    facts = [f"It takes {series(choices, most=30)}."] if choices and is_choice else []
    facts += [f"Default: {code(json.dumps(default))}." for default in schema.keyword("default")[:1]]
    return _paragraphs([*map(prose, schema.descriptions), " ".join(facts)])


def documentation(term: Term, quotation: str) -> str:
    """`quotation` is what the package says about the term, as plain text."""
    if term.tool:
        return "\n".join(tools.section(term.tool, as_table=False)).strip()
    if len(quotation := " ".join(quotation.split())) > _LONGEST_QUOTATION:
        quotation = quotation[:_LONGEST_QUOTATION] + "..."
    return _paragraphs([quotation and escape(printable(quotation)), term.documentation])


def with_title(term: Term, markdown: str, mask: Callable[[str], str]) -> str:
    if term.tool or term.kind == "rule":
        return markdown
    name = code(printable(mask(label(term))))
    return _paragraphs([f"{name}: {escape(printable(mask(term.detail)))}" if term.detail else name, markdown])


def label(term: Term) -> str:
    return term.value if isinstance(term.value, str) else json.dumps(term.value)


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
