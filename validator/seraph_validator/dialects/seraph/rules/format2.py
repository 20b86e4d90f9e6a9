"""Rules that only packages with `schema_version: 2` can break."""

from seraph_validator.dialects.seraph.rules import seraph_rule

_CHECKER = "Seraph's checker for format 2"
_SOURCE = "Read in Seraph's source; no host with format 2 was run"

ADAPTER_CONTRACT = seraph_rule(
    "adapter-contract",
    "error",
    "An adapter package departs from the one form that Seraph allows",
    "Its authority, resources and data policy are fixed, its capability id follows from its two ids, and its files "
    "are few and small. Even asking for less is refused.",
    _CHECKER,
    "An adapter package whose `authority.filesystem` is only `[workspace_read]`.",
)
ADAPTER_DIGEST = seraph_rule(
    "adapter-digest",
    "error",
    "A digest in an adapter's descriptor is stale",
    "The descriptor holds the SHA-256 of `adapter.py` and of both schemas. Any edit changes one, and so does "
    "converting line ends. The finding gives the right digest.",
    _CHECKER,
    "An adapter package whose `adapter.py` was edited after the descriptor was written.",
)
ADAPTER_SCHEMA = seraph_rule(
    "adapter-schema",
    "error",
    "An adapter's schema is outside Seraph's subset of JSON Schema",
    "Objects are closed, every array, string and integer has both bounds, and there is no `number`. Any other "
    "keyword is refused, even `description`.",
    _CHECKER,
    'An `input_schema` of `{"type": "string"}`, without `minLength` and `maxLength`.',
)
ADAPTER_VALUE = seraph_rule(
    "adapter-value",
    "error",
    "An eval or a `const` does not fit the adapter's schema",
    "Lengths of text are UTF-8 bytes. Evals are never run, so a wrong answer that fits the schema goes unnoticed.",
    _CHECKER,
    "An eval whose `output` has a key that `output_schema` lacks.",
)
UNUSABLE_ADAPTER = seraph_rule(
    "unusable-adapter",
    "error",
    "An adapter passes Seraph's script, but cannot be reviewed or run",
    "Review reads only a `manifest.yaml` of at most 64 KiB. Tasks need a package id that starts with a letter, has "
    "no `_` and at most 80 characters, and a program that compiles. When the validator runs on a Python older than "
    "the sandbox's 3.12, an error that may be newer syntax is a warning.",
    _SOURCE,
    "An adapter package with the id `acme.word_count`.",
)
REFUSED_STEP = seraph_rule(
    "refused-step",
    "error",
    "A format 2 workflow uses a tool that review refuses",
    "Its steps may call only `get_goals`, `web_search`, `local_source`, `write_file` and `render_markdown`.",
    _CHECKER,
    "A format 2 package with a workflow that calls `read_file`.",
)
NO_JOB = seraph_rule(
    "no-job",
    "warning",
    "Seraph would start no job for a format 2 package or workflow",
    "A job needs `approval: always`, a tool and a scope. A workflow also needs one of six names, a source step, an "
    "output step, the scope `artifact_write`, and each step's tool in `authority.tools`.",
    _SOURCE,
    "A format 2 package that leaves `authority.approval` at its default.",
)
ODD_AUTHORITY = seraph_rule(
    "odd-authority",
    "warning",
    "An entry of `authority` passes only because Seraph does not look",
    "The checker accepts a privileged tool behind a prefix, a web tool without `network`, and a scope outside the "
    "workspace.",
    _CHECKER,
    "A format 2 package with the tool `native:run_command`, or the scope `C:/Users`.",
)
UNMET_DEPENDENCY = seraph_rule(
    "unmet-dependency",
    "warning",
    "A dependency is not among the packages, or is another content",
    "Review needs a reviewed package with that id and exactly that digest. Dependencies resolve among the packages "
    "below the target and those named by `--installed`. A range that excludes the pinned content is an error.",
    _CHECKER,
    "A format 2 package that depends on one which was edited since.",
)
NO_INSTALL_ROUTE = seraph_rule(
    "no-install-route",
    "note",
    "No route installs a format 2 package without an adapter",
    "Seraph's routes review only adapter packages and its own. Any other can be reviewed only through its Python "
    "interface.",
    _SOURCE,
    "A format 2 package that contributes only a prompt.",
)
