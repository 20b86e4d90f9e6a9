"""The rules of the Amadeus dialect."""

from functools import partial

from seraph_validator.core.diagnostics import Rule

amadeus_rule = partial(Rule, dialect="amadeus")
