"""Rules for Amadeus manifests and the files that they name."""

from seraph_validator.dialects.amadeus.rules import (
    amadeus_rule,
    contributing,
    http,
    manifest,
    server,
    setting,
    skill_file,
    stdio,
    with_python,
)

_HOST = "Observed in the experimental Amadeus Host"
_SECRET = {"key": {"type": "string", "title": "Key", "secret": True, "required": True}}
_OBSERVER = {"id": "log", "contract": "amadeus.events.observer/v0", "topics": ["work.item.updated"]}
_READ_WORK = {"capability": "events.work:read", "reason": "To log finished work"}
_VOICE = {
    "id": "beep",
    "contract": "amadeus.voice.tts/v0",
    "role": "tts",
    "deployment": "local",
    "languages": ["en"],
    "streaming": True,
}
_BARE_SCRIPT = server("stdio", command="${python}", args=["server.py"])
_SKILL = {"id": "notes", "contract": "amadeus.skill/v0", "path": "skills/notes"}

RESERVED_NAME = amadeus_rule(
    "reserved-name",
    "error",
    "A name is reserved for the Amadeus project",
    "The id prefix `amadeus.`, the runtime `node`, the voice role `wake`, several contribution kinds and "
    "capabilities, and the status colours of themes are set aside. No Host accepts them from a package.",
    "Amadeus specification; its validator's codes schema and T1.reserved_token",
    manifest(id="amadeus.notes"),
)
TOO_LARGE = amadeus_rule(
    "too-large",
    "error",
    "A manifest, skill or archive is over its size limit",
    "A manifest and a `SKILL.md` may have 256 KiB, a skill's folder 16 MiB, and an archive 256 MiB, packed or "
    "unpacked, in 10,000 members.",
    "Amadeus specification; its validator's codes P1.manifest_too_large and P2.skill_too_large",
    "A manifest of 300 KiB.",
)
LINK_IN_PACKAGE = amadeus_rule(
    "link-in-package",
    "error",
    "A package holds a link",
    "A link can lead outside the package. A Host refuses one as the manifest, on the way to a file that the manifest "
    "names, anywhere in a skill, and anywhere in an archive.",
    "Amadeus specification; its validator's code P2.link_in_package",
    "A skill whose folder is a symbolic link.",
)
REPEATED_CONTRIBUTION = amadeus_rule(
    "repeated-contribution",
    "error",
    "Two contributions of one kind have the same id",
    "A Host addresses a contribution by its kind and id. TTS and ASR backends are one kind.",
    "Amadeus specification; its validator's code S1.duplicate_contribution_id",
    contributing(skill=[_SKILL, _SKILL | {"path": "skills/plans"}]) | skill_file("plans"),
)
RUNNER_REQUIRED = amadeus_rule(
    "runner-required",
    "error",
    "A contribution needs a Runner, and the package has no entry",
    "Voice backends, context sources and observers are Python code. `runtime.entry` names the object that serves them.",
    "Amadeus specification; its validator's code S2.runner_required",
    contributing(voice_backend=[_VOICE]),
)
UNUSED_ENTRY = amadeus_rule(
    "unused-entry",
    "error",
    "The package has an entry, and nothing for a Runner to serve",
    "Skills, themes and MCP servers do not run in a Runner, so an entry beside them alone would never be started.",
    "Amadeus specification; its validator's code S9.unused_entry",
    with_python(entry="notes:extension"),
)
CAPABILITY_NOT_REQUESTED = amadeus_rule(
    "capability-not-requested",
    "error",
    "An observer's topic needs a capability that is not requested",
    "The user grants each capability, after reading the reason given in `permissions.host`.",
    "Amadeus specification; its validator's code S5.capability_not_requested",
    with_python(entry="notes:extension", contributes={"observer": [_OBSERVER]}),
)
REPEATED_CAPABILITY = amadeus_rule(
    "repeated-capability",
    "error",
    "A capability is requested twice",
    "The user is asked once for each capability, with one reason.",
    "Amadeus specification; its validator's code S7.duplicate_capability",
    manifest(permissions={"host": [_READ_WORK, _READ_WORK]}),
)
IMPOSSIBLE_RANGE = amadeus_rule(
    "impossible-range",
    "error",
    "A version range admits no version that exists",
    "Every comparison of a range must hold at once, and the only Host API is 0.1.",
    _HOST,
    manifest(engines={"amadeus_host_api": ">=1.0"}),
)
PADDED_VERSION = amadeus_rule(
    "padded-version",
    "warning",
    "A Python range means less than it seems to",
    "A Host pads the shorter version with zeros. `==3.12` and `<=3.12` therefore exclude 3.12.10, and `!=3.12` does "
    "not.",
    _HOST,
    with_python(requires_python="==3.12"),
)
PRERELEASE_VERSION = amadeus_rule(
    "prerelease-version",
    "warning",
    "A pre-release version cannot be installed from a wheel",
    "A Host compares the versions of the manifest and the wheel as text, and build tools respell `1.0.0-rc.1` as "
    "`1.0.0rc1`.",
    _HOST,
    manifest(version="1.0.0-rc.1"),
)
NOT_SPDX = amadeus_rule(
    "not-spdx",
    "warning",
    "The licence is not an SPDX expression",
    "The specification asks for one, so that catalogs and tools can read it. A Host checks only its length.",
    "Amadeus specification",
    manifest(license="Apache 2"),
)
REPEATED_OPTION = amadeus_rule(
    "repeated-option",
    "error",
    "A setting has the same option twice",
    "Options are told apart by value, whether they are written as text or as objects.",
    "Amadeus specification; its validator's code S6.duplicate_option",
    setting(type="enum", options=["short", {"value": "short"}]),
)
INVERTED_BOUNDS = amadeus_rule(
    "inverted-bounds",
    "error",
    "A setting's minimum is above its maximum",
    "No value could be entered.",
    "Amadeus specification; its validator's code S6.invalid_range",
    setting(type="integer", min=10, max=1),
)
INVALID_DEFAULT = amadeus_rule(
    "invalid-default",
    "error",
    "A setting's default is a value that the setting refuses",
    "A Host judges a default as it judges the user's input: by options, bounds, length and exact type. A URL needs "
    "`http` or `https` and a host, and may hold no user name or password.",
    "Amadeus specification; its validator's S6 codes; the experimental Host",
    setting(type="url", default="example.com/api"),
)
UNSAFE_INTEGER = amadeus_rule(
    "unsafe-integer",
    "error",
    "An integer is too large for JavaScript",
    "The experimental Host's installer rounds it, and then finds that the manifest has changed. In the default profile "
    "this is a warning.",
    _HOST,
    setting(type="integer", max=2**63 - 1),
    "amadeus-host",
)
BAD_VARIABLE = amadeus_rule(
    "bad-variable",
    "error",
    "A template variable is unknown or not closed",
    "An MCP server's strings may use `${package}`, `${data}`, `${python}` and `${config.KEY}`. Variables do not nest, "
    "and `${` cannot be escaped. Another form, such as `{{config.key}}`, stays as written, and is a warning.",
    "Amadeus specification; its validator's codes S3.unknown_variable and S3.unterminated_variable",
    http("https://example.com/${HOME}"),
)
UNDEFINED_SETTING = amadeus_rule(
    "undefined-setting",
    "error",
    "A template names a setting that is not declared",
    "Each `${config.KEY}` needs an entry KEY under `config`.",
    "Amadeus specification; its validator's code S3.undefined_config",
    http("${config.address}"),
)
SECRET_EXPOSED = amadeus_rule(
    "secret-exposed",
    "error",
    "A secret is used in a command, an argument or a URL",
    "Process lists and logs show those. A secret may appear only in `env` values and in `bearer_token`.",
    "Amadeus specification; its validator's code S3.secret_position",
    http("https://example.com/?key=${config.key}", _SECRET),
)
BEARER_NOT_SECRET = amadeus_rule(
    "bearer-not-secret",
    "error",
    "A bearer token comes from a setting that is not secret",
    "A Host stores and shows ordinary settings openly.",
    "Amadeus specification; its validator's code S3.bearer_not_secret",
    http("https://example.com/mcp", {"key": {"type": "string", "title": "Key"}}, bearer_token="${config.key}"),
)
PASTED_CREDENTIAL = amadeus_rule(
    "pasted-credential",
    "warning",
    "A package seems to hold a credential",
    "Everyone who has the package can read it. The manifest's servers and defaults are checked, and every text file "
    "that ships is searched for real-looking tokens. Placeholders and examples pass. Reports never show the value.",
    "seraph-kit itself",
    http("https://reader:swordfish@example.com/mcp"),
)
OPTIONAL_SETTING = amadeus_rule(
    "optional-setting",
    "warning",
    "A server cannot start without a setting that is optional",
    "An unset setting expands to nothing, and a Host refuses an empty bearer token or an address without a host.",
    "Read in the experimental Amadeus Host's source",
    http("${config.address}", {"address": {"type": "url", "title": "Address"}}),
)
PYTHON_WITHOUT_RUNTIME = amadeus_rule(
    "python-without-runtime",
    "error",
    "`${python}` is used in a package that has no Python environment",
    "Only a package whose runtime is `python` gets an interpreter.",
    "Amadeus specification; its validator's code S4.python_without_runtime",
    stdio("${python}"),
)
COMMAND_LOCATION = amadeus_rule(
    "command-location",
    "error",
    "A server's command is not one of the three allowed forms",
    "It is `${python}`, a file below `${package}/`, or the bare name of a program. No shell reads it, so arguments go "
    "in `args`.",
    "Amadeus specification; its validator's code S8.command_location",
    stdio("/usr/bin/node"),
)
UNDISCLOSED_PROCESS = amadeus_rule(
    "undisclosed-process",
    "error",
    "A server starts a program that the user is not told of",
    "A bare command must be listed in `permissions.os.process`, which a Host shows before installing.",
    "Amadeus specification; its validator's code S8.undisclosed_process",
    stdio("node"),
)
SERVER_URL = amadeus_rule(
    "server-url",
    "error",
    "A server's URL is no HTTP address once it is expanded",
    "The schema checks only how it begins. After expansion a Host needs `http` or `https`, and a host.",
    "Amadeus specification; read in the experimental Host's source",
    http("https://"),
)
SCRIPT_PATH = amadeus_rule(
    "script-path",
    "warning",
    "A server's script is named by a path that will not be found",
    "A server does not start in the package's folder, so a file of the package needs `${package}/` before its name.",
    "Read in the experimental Amadeus Host's source",
    with_python(contributes={"mcp_server": [_BARE_SCRIPT]}) | {"server.py": "print()\n"},
)
EMPTY_SERVER = amadeus_rule(
    "empty-server",
    "warning",
    "A server's command runs no code",
    "A Host installs the package, but no server answers. `${python}` without a script or a module reads the Host's "
    "messages as a program, and an empty script or module ends at once.",
    "Python's command line",
    with_python(contributes={"mcp_server": [server("stdio", command="${python}")]}),
)
SHELL_SYNTAX = amadeus_rule(
    "shell-syntax",
    "warning",
    "A server's argument or variable is written for a shell",
    "No shell starts a server. Each item of `args` is one argument, and `$HOME`, `%APPDATA%`, `~`, quotes, pipes and "
    "redirections reach the program as they are written.",
    "Amadeus specification",
    with_python(contributes={"mcp_server": [server("stdio", command="${python}", args=["-m http.server"])]}),
)
NUL_CHARACTER = amadeus_rule(
    "nul-character",
    "error",
    "A server's command, argument, variable or URL holds NUL",
    "No operating system can pass that character on.",
    "Read in the experimental Amadeus Host's source",
    http("https://example.com/\0"),
)
SKILL_FOLDER_NAME = amadeus_rule(
    "skill-folder-name",
    "error",
    "A skill's name differs from its folder's",
    "The `name` in `SKILL.md` must equal the folder's name. It need not equal the contribution's id.",
    "The Agent Skills format; observed in the experimental Amadeus Host",
    skill_file("notes", name="tidy-notes"),
)
SKILL_NAME_CLASH = amadeus_rule(
    "skill-name-clash",
    "error",
    "Two skills have the same name",
    "When both are bound to one Agent, the skills of their packages become unavailable. Between two packages this is "
    "a warning.",
    "Read in the experimental Amadeus Host's source",
    contributing(skill=[_SKILL, _SKILL | {"id": "again"}]),
)
DEAD_LINK = amadeus_rule(
    "dead-link",
    "warning",
    "A skill links to a file that is not in the package",
    "An agent follows a relative link from the skill's folder, and finds nothing. Links in code and comments are not "
    "followed.",
    "The Agent Skills format",
    {"skills/notes/SKILL.md": "---\nname: notes\ndescription: Tidy notes\n---\nRead [the guide](guide.md).\n"},
)
AGENT_SKILLS_FIELD = amadeus_rule(
    "agent-skills-field",
    "note",
    "An optional field of a skill breaks the Agent Skills format",
    "The Amadeus Host reads only `name` and `description`. Other tools also read `license`, `compatibility`, "
    "`metadata` and `allowed-tools`.",
    "The Agent Skills format",
    skill_file("notes", more="metadata: [draft]\n"),
)
MISSING_MODULE = amadeus_rule(
    "missing-module",
    "error",
    "A module or object that is started or imported is not in the package",
    "The Host's checks do not look for it, so the package installs and then fails to start. Where the build or the "
    "code itself may supply it, this is a warning. So is a name that a circular import takes before it is defined.",
    _HOST,
    "A wheel whose entry is `notes.voice:extension`, without `notes/voice.py`.",
)
PYTHON_SYNTAX = amadeus_rule(
    "python-syntax",
    "error",
    "Code that a Host starts does not compile",
    "The entry, each server's module or script, and the package's modules that they import are compiled, and not run. "
    "Syntax that may be newer than the Python which runs the check gives a note.",
    "Python 3.12",
    "A server's module with `def main()` and no colon.",
)
UNDECLARED_IMPORT = amadeus_rule(
    "undeclared-import",
    "error",
    "Code that a Host starts imports a module that its environment lacks",
    "A package's environment holds the standard library of CPython 3.12 on Windows, the SDK and the declared "
    "dependencies. Imports under `if`, under a `try` that survives their failure, or in a function that start-up "
    "does not plainly call are not judged. Where a dependency may supply the module, this is a warning.",
    _HOST,
    "A server that imports `mcp`, in a project without dependencies.",
)
NO_CODE = amadeus_rule(
    "no-code",
    "warning",
    "A package with an entry holds no Python code",
    "The manifest belongs directly inside the import package that holds the entry.",
    "Amadeus specification",
    with_python(entry="notes:extension", contributes={"voice_backend": [_VOICE]}),
)
SAME_PACKAGE_ID = amadeus_rule(
    "same-package-id",
    "warning",
    "Two folders hold packages with one id and version",
    "A Host installs one package under each id, so this is usually a copy whose id was not changed. Archives, and "
    "other versions, are not compared.",
    "Amadeus specification",
    "Two copies of one package in a tree.",
)
CLOSED_IN_HOST = amadeus_rule(
    "closed-in-host",
    "error",
    "The experimental Host has not opened this part of the protocol",
    "It installs only wheels, with TTS backends, MCP servers, skills and themes, and grants no capabilities. A valid "
    "package may still be refused.",
    _HOST,
    manifest(permissions={"host": [_READ_WORK]}),
    "amadeus-host",
)
HOST_ENVIRONMENT = amadeus_rule(
    "host-environment",
    "error",
    "The package excludes the experimental Host's system or Python",
    "The target is Windows with CPython 3.12.10, whatever machine the check runs on. In the default profile an "
    "excluded Python is a warning.",
    "The Amadeus catalog's checker",
    manifest(engines={"amadeus_host_api": ">=0.1", "platforms": ["linux"]}),
    "amadeus-host",
)
CATALOG_POLICY = amadeus_rule(
    "catalog-policy",
    "error",
    "The package breaks the catalog's policy",
    "The catalog takes a `py3-none-any` wheel with a plain version and a v0 manifest, no dependency but the SDK, no "
    "native code, and stdio servers that run only the package's own Python code.",
    "The Amadeus catalog's policy curated-v1",
    manifest(version="1.0.0+local"),
    "amadeus-catalog",
)
