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


def documentation(term: Term, mask: Callable[[str], str], *, titled: bool = False) -> str:
    if term.tool:
        return _paragraphs([term.documentation, "\n".join(tools.section(term.tool)).strip()])
    title = ""
    if titled and term.kind != "rule":
        name = code(printable(mask(str(term.value))))
        title = f"{name}: {escape(printable(mask(term.detail)))}" if term.detail else name
    quotation = " ".join(mask(term.quotation).split()) if term.quotation else ""
    if len(quotation) > _LONGEST_QUOTATION:
        quotation = quotation[:_LONGEST_QUOTATION] + "..."
    return _paragraphs([title, escape(printable(quotation)), term.documentation])


def _paragraphs(texts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, texts))
