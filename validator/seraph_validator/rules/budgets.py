"""Rules for the prompt budgets that a repository's settings may set."""

from seraph_validator.rules import Rule

_BASIS = "The repository's own settings. Tokens are estimated, as `seraph-kit inspect` does."

PACKAGE_PROMPT_BUDGET = Rule(
    "package-prompt-budget",
    "error",
    "A package puts more into every prompt than its budget allows.",
    "Seraph sends the whole text of every active skill, and the description of every workflow, with each request. "
    "Amadeus sends each skill's name and description, and what its context sources supply. That text costs time and "
    "money whether or not it is used. Shorten it, or move it to where it loads on demand.",
    _BASIS,
    "A skill of 8,000 characters, under a package budget of 1,000 tokens.",
)
TREE_PROMPT_BUDGET = Rule(
    "tree-prompt-budget",
    "error",
    "The packages below one path together put more into every prompt than their budget allows.",
    "Packages that are each modest can fill a prompt between them. This is reported once, on the most costly package.",
    _BASIS,
    "Three packages of 500 tokens each, under a tree budget of 1,000 tokens.",
)
