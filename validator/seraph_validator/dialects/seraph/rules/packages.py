"""Rules about a Seraph package as a whole: its manifest, folder, permissions and names."""

from seraph_validator.dialects.seraph.rules import seraph_rule

_VALIDATOR = "Seraph's validator"
_INSTALLER = "Observed in Seraph's installer"
_LOADERS = "Observed in Seraph's loaders"


def _skill(tools: str, permissions: str = "{}") -> dict[str, str]:
    skill = f"---\nname: notes\ndescription: Tidy notes\nrequires:\n  tools: [{tools}]\n---\nGroup them by topic.\n"
    return {"manifest.yaml": f"permissions: {permissions}\n", "skills/notes.md": skill}


FOREIGN_MANIFEST = seraph_rule(
    "foreign-manifest",
    "warning",
    "A manifest.yaml belongs to some other program",
    "Kubernetes and many other tools use the same file name. Seraph's own validator fails on any such file below its "
    "target. When no real package is found beside it, this is an error.",
    _VALIDATOR,
    "A Kubernetes `manifest.yaml` in a folder of packages.",
)
HIDDEN_PACKAGE = seraph_rule(
    "hidden-package",
    "note",
    "A package lies where Seraph's search does not look",
    "Seraph takes any folder named like a contribution root, such as `skills/` or `workspace/`, to be package "
    "content, and skips manifests below it without a word.",
    _VALIDATOR,
    "A package at `workspace/notes/`, with the folder above `workspace/` as the target.",
)
SEVERAL_MANIFESTS = seraph_rule(
    "several-manifests",
    "error",
    "A package holds a second manifest",
    "Installing needs exactly one `manifest.yaml` or `manifest.yml` below the folder, at any depth.",
    _INSTALLER,
    {"manifest.yml": "id: acme.old\n"},
)
INCOMPATIBLE = seraph_rule(
    "incompatible-seraph",
    "error",
    "The Seraph version is outside the package's range",
    "Seraph does not load a package whose `compatibility.seraph` excludes it. `--seraph-version` sets the version. "
    "A version from before packages, or before format 2 for such a package, gets this finding too. With no version "
    "named, a format 2 package gets a warning if its range allows no known release that has the format.",
    _VALIDATOR,
    {"manifest.yaml": 'compatibility:\n  seraph: "<2026"\n'},
)
RANGE_TOO_WIDE = seraph_rule(
    "range-too-wide",
    "warning",
    "The range allows a release of Seraph that refuses the package",
    "`compatibility.seraph` is a promise to operators. A package without errors is judged again for each other known "
    "release inside its range, and the hint gives the range that would be true. Releases before packages existed, "
    "and unknown ones, are left out.",
    "Seraph's releases, run or read as docs/seraph-releases.md says",
    {"manifest.yaml": 'compatibility:\n  seraph: ">=2026.4.10"\npermissions:\n  audit_events: [note_read]\n'},
)
UNKNOWN_RELEASE = seraph_rule(
    "unknown-release",
    "note",
    "The named version of Seraph is not one that seraph-kit knows",
    "The rules and tools of the nearest earlier release are used, and the note names it.",
    "seraph-kit itself",
    "Any package, with `--seraph-version 2030.1.1`.",
)
FORBIDDEN_FILE = seraph_rule(
    "forbidden-file",
    "error",
    "The package's folder holds something that Seraph forbids",
    "From 2026.10.7 no package may hold a link, pipe, socket or device. Format 2 also forbids execute bits, anything "
    "named `hook` or `hooks` (so also a `.git` folder), a file over 100 MiB, and more than 250 MiB or 10,000 files. "
    "An adapter package may hold no hard link.",
    "Seraph's checker for format 2, and its layout rules of October 2026",
    "A format 2 package at the root of a Git checkout.",
)
CONTRIBUTION_PATH = seraph_rule(
    "contribution-path",
    "error",
    "A listed path has a form that Seraph refuses",
    "Each path is relative, uses `/`, has no `..` part, starts with its type's folder, ends in a file name with a "
    "suffix, and is listed once.",
    _VALIDATOR,
    {"manifest.yaml": "contributes:\n  workflows: [skills/notes.md]\n"},
)
ESCAPING_LINK = seraph_rule(
    "escaping-link",
    "error",
    "A link leads out of the package, or nowhere",
    "Seraph refuses a listed path that ends outside the package. It follows unlisted links when it installs: a "
    "broken one makes that fail, and one that leaves the package copies outside files in, which is a warning.",
    _INSTALLER,
    "A package with `skills/notes.md` as a link to `../../shared/notes.md`.",
)
UNLISTED_FILE = seraph_rule(
    "unlisted-file",
    "warning",
    "A contribution's file is not in the manifest",
    "Seraph loads only what `contributes` lists. Hidden files, names that start with `_`, READMEs, and Markdown "
    "without front matter beside skills and workflows are not reported. `--fix` lists a file that is sound, needs no "
    "new permission, is no connector, and does not look like a draft or a copy.",
    _LOADERS,
    {"skills/agenda.md": "---\nname: agenda\ndescription: Draft an agenda\n---\nList the topics.\n"},
)
UNUSABLE_ID = seraph_rule(
    "unusable-id",
    "error",
    "The id cannot be the name of an install folder",
    "A package is installed into a folder named after its id. If that is a contribution root, such as `workspace`, "
    "Seraph does not find the package there and undoes the install.",
    _INSTALLER,
    {"manifest.yaml": "id: workspace\n"},
)
PACKAGE_ID_CLASH = seraph_rule(
    "package-id-clash",
    "warning",
    "Two packages have one id or install folder",
    "Only one of them can be installed. Ids that differ only in punctuation share a folder; against a package named "
    "by `--installed`, that is an error.",
    _INSTALLER,
    "Packages with the ids `acme.notes` and `acme-notes` below one target.",
)
SELF_DECLARED_TRUST = seraph_rule(
    "self-declared-trust",
    "warning",
    "A third-party package calls itself bundled",
    "Seraph takes `trust: bundled` at its word and shows the package as its own. This is not reported for ids that "
    "start with `seraph.` and are published by Seraph, which is a claim that nothing can verify.",
    _INSTALLER,
    {"manifest.yaml": "trust: bundled\n"},
)
BAD_SIGNATURE = seraph_rule(
    "bad-signature",
    "error",
    "The signature does not match the package",
    "The digest covers every file, hidden ones too, so any edit or change of line endings alters it. Seraph refuses "
    "a `verified` package with a wrong one; for other packages this is a warning.",
    _INSTALLER,
    {
        "manifest.yaml": "trust: verified\ngovernance:\n  provenance: {source: catalog}\n"
        f"  signature:\n    key_id: k1\n    digest: {'ab' * 32}\n    signature: signed\n"
    },
)
KEYLESS_SIGNATURE = seraph_rule(
    "keyless-signature",
    "warning",
    "A verified package cannot be installed, and its signature is only a checksum",
    "Anyone can compute a `seraph-sha256-v1` signature for any content and any `key_id`. It detects accidental "
    "change, and says nothing of authorship. Seraph also refuses to install or update the package until it is "
    "reviewed, and reviews only packages that are installed.",
    _INSTALLER,
    "A `verified` package whose signature is right.",
)
UNDECLARED_TOOL = seraph_rule(
    "undeclared-tool",
    "error",
    "A tool is used but not permitted",
    "`permissions.tools` must name each tool that a skill requires, a step calls or a preset includes. It has no "
    "wildcards, and `shell_execute` must be permitted as `execute_code`.",
    _VALIDATOR,
    _skill("read_file", "{execution_boundaries: [workspace_read]}"),
)
UNDECLARED_BOUNDARY = seraph_rule(
    "undeclared-boundary",
    "error",
    "A boundary is crossed but not declared",
    "Seraph does not derive `permissions.execution_boundaries`. Tools need theirs; an MCP server needs "
    "`external_mcp`; a password field or a webhook needs `secret_management`. Seraph's validator misses the last "
    "two, and the connector's own switch then refuses to enable it. A bundled workflow's tool needs the boundaries "
    "of that workflow's steps.",
    "Seraph's validator, and observed when enabling connectors",
    _skill("read_file", "{tools: [read_file]}"),
)
UNDECLARED_NETWORK = seraph_rule(
    "undeclared-network",
    "error",
    "The network is needed but not allowed",
    "Web and MCP tools, network addresses and transports, calendar observers, and most connectors by default need "
    "`permissions.network`.",
    "Seraph's validator, and observed when enabling connectors",
    _skill("web_search", "{tools: [web_search], execution_boundaries: [external_read]}"),
)
UNKNOWN_PERMISSION = seraph_rule(
    "unknown-permission",
    "warning",
    "A permission is nearly the name of a tool or boundary",
    "Seraph accepts any name under `permissions`, so a misspelt one silently grants nothing.",
    _LOADERS,
    {"manifest.yaml": "permissions:\n  execution_boundaries: [workspace-read]\n"},
)
UNKNOWN_TOOL = seraph_rule(
    "unknown-tool",
    "warning",
    "A tool is not one that Seraph has",
    "A skill or workflow is offered only while every tool that it requires exists. An MCP server may supply this "
    "one; it must then be permitted, with the boundary `unknown`, or this is an error.",
    _LOADERS,
    _skill("read_files", "{tools: [read_files], execution_boundaries: [unknown]}"),
)
CONDITIONAL_TOOL = seraph_rule(
    "conditional-tool",
    "note",
    "A tool is absent from a fresh Seraph",
    "`http_request` and `mcp_` tools come from MCP servers, and `delegate_task` from a setting. Until the operator "
    "turns them on, whatever requires them is not offered.",
    _LOADERS,
    _skill("delegate_task", "{tools: [delegate_task], execution_boundaries: [delegation]}"),
)
UNAPPROVED_RISK = seraph_rule(
    "unapproved-risk",
    "note",
    "A high-risk package installs without approval",
    "Seraph asks before installing a package that writes files or handles secrets, but not for one that runs or "
    "reads processes.",
    _INSTALLER,
    _skill(
        "run_command",
        "{tools: [run_command], execution_boundaries: [container_process_execution, workspace_scoped_paths]}",
    ),
)
NAME_CLASH = seraph_rule(
    "name-clash",
    "error",
    "Two contributions have one name",
    "Seraph keeps one of them, or for automation triggers neither. Workflows also clash when their names give the "
    "same tool name. It is a warning between packages that need not be installed together, unless Seraph's "
    "validator refuses it too.",
    "Seraph's validator, and observed in its loaders",
    {
        "manifest.yaml": "contributes:\n  skills: [skills/notes.md, skills/copy.md]\n",
        "skills/copy.md": "---\nname: notes\ndescription: Sort notes\n---\nSort them.\n",
    },
)
BUNDLED_NAME = seraph_rule(
    "bundled-name",
    "warning",
    "A name is one that Seraph already uses",
    "A skill, workflow, runbook, starter pack or package replaces the bundled one of that name. An MCP server "
    "named `github` or `http-request` cannot be installed until the operator removes the default one.",
    _LOADERS,
    {"skills/notes.md": "---\nname: code-review\ndescription: Review notes\n---\nRead them twice.\n"},
)
DANGLING_REFERENCE = seraph_rule(
    "dangling-reference",
    "warning",
    "A name refers to nothing",
    "Names resolve among the packages below the target, those named by `--installed`, and Seraph's own. A manifest "
    "cannot declare a dependency, so the operator has to know of it. For a preset's MCP server this is an error.",
    _LOADERS,
    {
        "manifest.yaml": "contributes:\n  skills: [skills/notes.md]\n  runbooks: [runbooks/tidy.yaml]\n",
        "runbooks/tidy.yaml": "title: Tidy\nsummary: Tidy the notes\nworkflow: tidy-notes\n",
    },
)
