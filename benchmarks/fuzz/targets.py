"""The targets. Each is a function that takes bytes, and raises only if it has found a bug."""

from typing import NamedTuple


class Target(NamedTuple):
    function: str
    """`MODULE.NAME` in this folder. `NAME_seeds` beside it gives the first inputs."""
    instrumented: str
    """A pattern for the modules whose coverage guides the fuzzer."""
    longest: int = 4096
    words: tuple[str, ...] = ()
    """Worth inserting, beside the words of the seeds."""


def _words(text):
    """Spaces part them, so `␣` stands for a space within one, and `⏎` for a line end."""
    return tuple(word.replace("␣", " ").replace("⏎", "\n") for word in text.split())


YAML = _words("⏎ ⏎␣␣ ⏎-␣ :␣ ?␣ ␣# &a␣ *a <<:␣ !!str␣ !!set␣ !!omap␣ !!binary␣ !␣ |+⏎ >-⏎ |2⏎ ---⏎ ...⏎ %YAML␣1.1⏎")
YAML += _words(r"""[] {} ,␣ '' "" \x41 \ud800 ~ null yes 0x1f 0o7 1_0 1:30 .inf .nan 1e3 2026-01-01 T00:00:00Z =""")
YAML += ("\t", "\r\n", "\x85", "\u2028", "\ufeff", "# seraph-kit: ignore[")
JSON = _words(r'null true [] {} "" -1 1.5 1e999 NaN \ud800 \u0000 ":␣ ",␣" ../')
TOML = _words('⏎ ␣=␣ [] {} "" true 2026-01-01 ** /* ./ ../ ! [a-z] [!')
TEMPLATE = _words("{{␣ ␣}} steps. inputs. .result .arguments last_result ../ secret://")
SHELL = _words("${config. ${data} ${package} ${python} $HOME %PATH% $( && 2>&1 ~/ ]( ``` <!-- %00 ../")
PYTHON = _words("⏎␣␣␣␣ import␣ from␣.␣ from␣..␣ ␣as␣ try:⏎ except␣ImportError: if␣ else: def␣ class␣ del␣ * __all__")

TARGETS = {
    "yaml": Target("parsers.yaml", r"parsing\.yaml|^yaml\.(scanner|parser)", 96, YAML),
    "front-matter": Target("parsers.front_matter", r"parsing\.(front_matter|text|yaml_plain|yaml_errors)", 96, YAML),
    "json": Target("parsers.json", r"parsing\.", 512, JSON),
    "templates": Target("parsers.templates", r"templates|cron", 256, TEMPLATE + SHELL),
    "colours": Target("parsers.colour", r"themes\."),
    "archives": Target("parsers.archive", r"\.archives?$|wheels\.metadata", 16384),
    "runner-lines": Target("parsers.runner_line", r"\.wire$", 512, JSON),
    "credentials": Target("parsers.credentials", r"core\.(credentials|randomness)", 256),
    "workflows": Target("packages.workflows", r"executor|checks\.workflows|dry_run|case_files", 2048, YAML + TEMPLATE),
    "seraph": Target("packages.seraph", r"format2|suppression|seraph\.(reading|checks)", 2048, YAML + JSON),
    "projects": Target("packages.projects", r"wheels\.(?!archive)|\.distribution$", 1024, TOML),
    "amadeus": Target("packages.amadeus", r"amadeus\.checks\.(code|s)", 2048, JSON + SHELL + PYTHON),
    "cursor": Target("editing.cursor", r"tolerant|\.spot$|\.walk$|assist", 2048, YAML + JSON + TEMPLATE + SHELL),
    "repository": Target("repository.files", r"settings|baseline|policy|files\.git", 1024, TOML + JSON),
    "migrate": Target("migration.source", r"\.migrat", 512, JSON + SHELL + YAML + ("opensesame-and-more",)),
    "messages": Target("conformance.messages", r"\.mcp\.|\.compare$|\.comparison$|core\.results", 6000, JSON),
}
