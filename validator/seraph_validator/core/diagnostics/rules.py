"""Rules that both dialects share: reading files, and the structure that the schemas state."""

from seraph_validator.core.diagnostics import Rule

_KIT = "seraph-kit itself"
_SCHEMAS = "The format's structure, as `seraph-kit schema` states it"
_PYYAML = "YAML 1.1, as PyYAML reads it for the hosts"
_JSON = "RFC 8259, and the Amadeus Host's JSON reader"
_SKILL = "skills/notes.md"

NO_PACKAGE = Rule(
    "no-package",
    "error",
    "The path holds no package",
    "A run that checked nothing must not look like a pass. Name a manifest, a package folder, a folder above "
    "some packages, a ZIP or a wheel.",
    _KIT,
    "An empty folder, or a path that does not exist.",
)
LIMIT_EXCEEDED = Rule(
    "limit-exceeded",
    "error",
    "A file or package is too large or too deep to check",
    "The size and depth of a file, and of a package as a whole, are bounded, far above real use, so that no input "
    "can exhaust time or memory. What lies past a limit is not judged, so the package cannot pass.",
    _KIT,
    "A manifest with lists nested 300 levels deep.",
)
NOT_CHECKED = Rule(
    "not-checked",
    "note",
    "A part of the package could not be checked",
    "The search for credentials has a limit of size. An Amadeus manifest named by itself is judged without the files "
    "that are not beside it, and some facts exist only in a built wheel.",
    _KIT,
    "An Amadeus manifest, named by itself, whose skill is not beside it.",
)
INTERNAL_ERROR = Rule(
    "internal-error",
    "error",
    "seraph-kit failed while checking a package",
    "This is a bug in seraph-kit, not in the package. The package cannot pass, and the others are still judged.",
    _KIT,
    "None is known.",
)
MISSING_FILE = Rule(
    "missing-file",
    "error",
    "A path names a file that does not exist",
    "The host looks for each listed file at exactly that path, relative to the package.",
    "Both formats' validators",
    {"manifest.yaml": "contributes:\n  skills: [skills/notes.md, skills/agenda.md]\n"},
)
PATH_CASE = Rule(
    "path-case",
    "error",
    "A name differs from the file's only in case or form",
    "Windows and macOS usually ignore letter case, and Linux does not, so such a package works for its author and "
    "fails for others. Names are compared with the folder's listing, which gives one verdict everywhere.",
    "Both formats compare names exactly",
    {"manifest.yaml": "contributes:\n  skills: [skills/Notes.md]\n"},
)
UNREADABLE_FILE = Rule(
    "unreadable-file",
    "error",
    "A file or folder cannot be read",
    "It is a folder or a pipe where a file is needed, a loop of links, an impossible name, or lacks read permission.",
    "Both formats' validators",
    {"manifest.yaml": "contributes:\n  skills: [skills/notes.md, skills/old.md]\n", "skills/old.md/readme.txt": "\n"},
)
NOT_UTF8 = Rule(
    "not-utf8",
    "error",
    "A file is not UTF-8",
    "Both hosts read text as strict UTF-8. Redirection in Windows PowerShell writes UTF-16, and older editors write "
    "a legacy code page.",
    "Both formats' validators",
    "A manifest saved as UTF-16, or as Windows-1252 with an accented letter.",
)
BYTE_ORDER_MARK = Rule(
    "byte-order-mark",
    "error",
    "A byte-order mark stands where the host trips on it",
    "Some Windows editors begin UTF-8 files with three invisible bytes. They are harmless in whole-file YAML, but "
    "hide the front matter of Seraph skills and workflows, and make JSON unreadable. `--fix` drops the mark.",
    "Observed in Seraph's loaders; Amadeus code P1.invalid_json",
    "A skill saved as `UTF-8 with BOM`.",
)
FRONT_MATTER = Rule(
    "front-matter",
    "error",
    "A Markdown file's front matter is missing or not closed",
    "Skills and workflows begin with a `---` line, then YAML, then another `---` line. Nothing may come before it.",
    "Both hosts' skill loaders",
    {_SKILL: "# Notes\n\nGroup the notes by topic.\n"},
)
YAML_SYNTAX = Rule(
    "yaml-syntax",
    "error",
    "A file is not valid YAML",
    "The usual causes are a colon and a space inside unquoted text, a value that starts with `>`, `*` or `{{`, a "
    "tab, and uneven indentation. The verdict is that of PyYAML's Python parser, whether or not libyaml is installed.",
    _PYYAML,
    {_SKILL: "---\nname: notes\ndescription: Use when: notes need tidying\n---\nGroup them by topic.\n"},
)
IMPOSSIBLE_VALUE = Rule(
    "impossible-value",
    "error",
    "A YAML value looks like a date or number, and cannot be one",
    "YAML converts whatever looks like a date or a number, even under a key that nobody reads. If that fails, the "
    "whole file is unreadable.",
    _PYYAML,
    {_SKILL: "---\nname: notes\ndescription: Tidy notes\nreviewed: 2026-02-30\n---\nGroup them by topic.\n"},
)
RECURSIVE_ALIAS = Rule(
    "recursive-alias",
    "error",
    "A YAML alias stands inside the value that it names",
    "The value has no end, so code that walks it or writes it as JSON fails.",
    _PYYAML,
    {_SKILL: "---\nname: notes\ndescription: Tidy notes\ntags: &tags [*tags]\n---\nGroup them by topic.\n"},
)
UNQUOTED_VALUE = Rule(
    "unquoted-value",
    "error",
    "YAML reads unquoted text as a number, boolean or date",
    "In YAML 1.1, `1.10` and `9:30` are numbers, `no` and `on` are booleans, and `2026-06-30` is a date. Quotes keep "
    "them as text. Where any type is accepted, this is a warning.",
    _PYYAML,
    {"manifest.yaml": "version: 1.10\n"},
)
MISREAD_TEXT = Rule(
    "misread-text",
    "warning",
    "YAML drops or changes part of a text",
    "A space and `#` start a comment, a leading `&word` is an anchor, backslashes in double quotes are escapes, an "
    "over-indented `-` line joins the text above it, and curly quotes are ordinary characters.",
    _PYYAML,
    {_SKILL: "---\nname: notes\ndescription: Post the notes to #general\n---\nGroup them by topic.\n"},
)
REPEATED_KEY = Rule(
    "repeated-key",
    "error",
    "A key appears twice in one mapping",
    "The hosts keep the last value and drop the first without a word, so a reader of the file and the host can "
    "disagree. Overriding a key that came from a YAML merge is not a repeat. It is a warning where no value is lost.",
    "Observed in both hosts; YAML requires unique keys",
    {_SKILL: "---\nname: notes\ndescription: Tidy notes\ndescription: Sort notes\n---\nGroup them by topic.\n"},
)
JSON_SYNTAX = Rule(
    "json-syntax",
    "error",
    "A file is not valid JSON",
    "JSON has no comments, no trailing commas and no single quotes.",
    _JSON,
    {"amadeus-extension.json": '{"id": "acme.notes",}\n'},
)
NON_FINITE_NUMBER = Rule(
    "non-finite-number",
    "error",
    "A JSON number is NaN or infinite",
    "Python's parser lets `NaN`, `Infinity` and `1e999` through, and NaN slips past every bound. Hosts refuse them.",
    _JSON,
    {"amadeus-extension.json": '{"config": {"gain": {"type": "number", "title": "Gain", "default": NaN}}}\n'},
)
LONE_SURROGATE = Rule(
    "lone-surrogate",
    "error",
    "An escape is half of a character",
    "An escape from `\\ud800` to `\\udfff` without its partner is no character, and cannot be written as UTF-8. It "
    "usually comes from cutting a text in the middle of an emoji. YAML does not even join a pair of them, "
    "and Seraph reads an MCP server's `.json` file as YAML.",
    _JSON,
    {"amadeus-extension.json": '{"display_name": "Notes \\ud83d"}\n'},
)
UNKNOWN_KEY = Rule(
    "unknown-key",
    "error",
    "A key is not one that the format has",
    "Manifests refuse keys that they do not know. A misspelt required key is reported once, here, and not again as "
    "missing.",
    _SCHEMAS,
    {"manifest.yaml": "permisions:\n  network: false\n"},
)
MISSPELT_KEY = Rule(
    "misspelt-key",
    "warning",
    "An ignored key is nearly one that the host reads",
    "Outside manifests the hosts ignore unknown keys, so a misspelt optional key silently leaves the default in force.",
    _SCHEMAS,
    {_SKILL: "---\nname: notes\ndescription: Tidy notes\nuser_invokable: true\n---\nGroup them by topic.\n"},
)
MISSING_KEY = Rule(
    "missing-key",
    "error",
    "A required key is missing",
    "The host refuses or drops a file that lacks one of its required keys.",
    _SCHEMAS,
    {_SKILL: "---\nname: notes\n---\nGroup the notes by topic.\n"},
)
WRONG_TYPE = Rule(
    "wrong-type",
    "error",
    "A value has the wrong type",
    "The hosts do not convert between text, numbers, booleans, lists and mappings.",
    _SCHEMAS,
    {"manifest.yaml": "contributes:\n  skills: skills/notes.md\n"},
)
INVALID_VALUE = Rule(
    "invalid-value",
    "error",
    "A value is not one that its key allows",
    "It is outside the key's choices, form, length or range. Lengths count characters, not bytes.",
    _SCHEMAS,
    {"manifest.yaml": "kind: capabilities-pack\n"},
)

_BUDGETS = "The repository's own settings. Tokens are estimated, as `seraph-kit inspect` does."

PACKAGE_PROMPT_BUDGET = Rule(
    "package-prompt-budget",
    "error",
    "A package puts more into every prompt than its budget allows.",
    "Seraph sends the whole text of every active skill, and the description of every workflow, with each request. "
    "Amadeus sends each skill's name and description, and what its context sources supply. That text costs time and "
    "money whether or not it is used. Shorten it, or move it to where it loads on demand.",
    _BUDGETS,
    "A skill of 8,000 characters, under a package budget of 1,000 tokens.",
)
TREE_PROMPT_BUDGET = Rule(
    "tree-prompt-budget",
    "error",
    "The packages below one path together put more into every prompt than their budget allows.",
    "Packages that are each modest can fill a prompt between them. This is reported once, on the most costly package.",
    _BUDGETS,
    "Three packages of 500 tokens each, under a tree budget of 1,000 tokens.",
)

INVALID_IGNORE = Rule(
    "invalid-ignore",
    "warning",
    "An ignore comment names no rule that it can hide",
    "The form is `# seraph-kit: ignore[RULE, ...]`. A rule which says that something was not checked cannot be hidden.",
    _KIT,
    {"manifest.yaml": "trust: local  # seraph-kit: ignore[unkown-key]\n"},
)
UNUSED_IGNORE = Rule(
    "unused-ignore",
    "warning",
    "An ignore comment hides nothing",
    "A comment hides findings on its own line only. One that outlives its finding would hide the next mistake there.",
    _KIT,
    {"manifest.yaml": "trust: local  # seraph-kit: ignore[unknown-key]\n"},
)
UNUSED_BASELINE_ENTRY = Rule(
    "unused-baseline-entry",
    "warning",
    "An entry of the baseline matches no finding",
    "The mistake was fixed or changed, or its file was moved or removed. While the entry stays, the mistake can come "
    "back unseen.",
    _KIT,
    "A baseline that was written before one of its findings was fixed.",
)

UNCHECKED = (NO_PACKAGE.id, LIMIT_EXCEEDED.id, INTERNAL_ERROR.id)
"""These rules say that something was not checked, which no setting may turn into a pass."""
