"""The rules of the Seraph dialect."""

from functools import partial

from seraph_validator.core.diagnostics import Rule

seraph_rule = partial(Rule, dialect="seraph")
