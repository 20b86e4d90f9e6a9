"""The kinds of contribution: one row for each, with everything in which it differs from the others."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator.dialects.amadeus.model.protocol import SKILL_FILE, TOPIC_CAPABILITIES

if TYPE_CHECKING:
    from seraph_validator.dialects.ratings import Risk


class Starter(NamedTuple):
    """What `new --with` adds to a package. In a text, `{name}` is its short name and `{module}` its import name."""

    contribution: dict[str, Any]
    module: str = ""
    """The module that holds its code."""
    registrations: tuple[str, ...] = ()
    """The calls on the `Extension` that register its handlers."""
    manifest: Mapping[str, Any] = {}
    """Top-level keys that the contribution needs."""
    files: Mapping[str, str] = {}
    """The template for each path."""
    companions: Mapping[str, dict[str, Any]] = {}
    """The contributions of other kinds that it needs, by kind."""


class ContributionKind(NamedTuple):
    """Checks are named as `module.function` in `checks/`, so that only those in use are imported."""

    label: str
    risk: Risk
    """The protocol rates none. Here it is high where package code runs, since nothing sandboxes it."""
    starters: Mapping[str, Starter]
    needs_runner: bool = False
    needs_setup: bool = False
    """Whether users must set it up again after a change."""
    shape_key: str = ""
    """The key that decides which other keys it has. The schema checks those only once it knows this one."""
    shapes: tuple[str, ...] = ()
    shape_risks: Mapping[str, Risk] = {}
    prompt_file: str = ""
    """The file in its folder whose name and description are in every prompt."""
    optional_grants: Mapping[str, str] = {}
    """The capabilities that it uses if they are granted, and for what."""
    checks: tuple[str, ...] = ()
    reference_checks: tuple[str, ...] = ()
    reference_file_checks: tuple[str, ...] = ()
    """The reference validator runs these only if nothing else has failed."""
    in_experimental_host: bool = True
    closed_shapes: Mapping[str, str] = {}
    """The shapes that the experimental Host refuses, each with its label."""


def _voice(identifier: str, role: str, **fields: bool) -> dict[str, Any]:
    contract = f"amadeus.voice.{role}/v0"
    return {"id": identifier, "contract": contract, "role": role, "deployment": "local", "languages": ["en"], **fields}


_SKILL = Starter(
    {"id": "{name}", "contract": "amadeus.skill/v0", "path": "skills/{name}"},
    files={"skills/{name}/" + SKILL_FILE: "skill.md"},
)
_SERVER = Starter(
    {
        "id": "server",
        "contract": "amadeus.mcp-server/v0",
        "transport": "http",
        "url": "${config.server_url}",
        "bearer_token": "${config.server_token}",
    },
    manifest={
        "config": {
            "server_url": {"type": "url", "title": "Address of the MCP server", "required": True},
            "server_token": {"type": "string", "title": "Access token", "required": True, "secret": True},
        }
    },
)
_LOCAL_SERVER = Starter(
    {
        "id": "tools",
        "contract": "amadeus.mcp-server/v0",
        "transport": "stdio",
        "command": "${python}",
        "args": ["-I", "-m", "{module}.server"],
    },
    "server",
)
# The base palette alone fails the Host's contrast check. These tokens pass it.
_TOKENS = {"--bg": "#FAF8F5", "--accent": "#1E3A8A", "--accent-hover": "#172554", "--faint": "#5B6470"}
_TOKENS |= dict.fromkeys(("--selection-bg", "--subtle-fill", "--selected-fill", "--focus-fill"), "#F0F2F5")
_THEME = Starter({"id": "theme", "contract": "amadeus.ui.theme/v0", "base": "classic", "tokens": _TOKENS})
_LIMITS = {"max_tokens": 200, "deadline_ms": 200}
_FACTS = Starter(
    {"id": "facts", "contract": "amadeus.context.source/v0", "category": "knowledge", **_LIMITS},
    "knowledge",
    ('context_source("facts")(knowledge.query_facts)',),
)
_TURN_TOPIC = "conversation.turn.completed"
_MEMORY = Starter(
    {"id": "recall", "contract": "amadeus.context.source/v0", "category": "memory", **_LIMITS},
    "memory",
    (
        "initialize(memory.store.open)",
        'context_source("recall", memory=memory.store)(memory.recall)',
        'observer("learn")(memory.learn)',
    ),
    {
        "permissions": {
            "host": [
                {"capability": "conversation.current:read", "reason": "Find the memories that bear on your words."},
                {"capability": TOPIC_CAPABILITIES[_TURN_TOPIC], "reason": "Remember what you have said."},
            ]
        }
    },
    companions={"observer": {"id": "learn", "contract": "amadeus.events.observer/v0", "topics": [_TURN_TOPIC]}},
)
_TOPIC = "work.item.updated"
_WORK_LOG = Starter(
    {"id": "work-log", "contract": "amadeus.events.observer/v0", "topics": [_TOPIC]},
    "events",
    ('observer("work-log")(events.on_event)',),
    {
        "permissions": {
            "host": [{"capability": TOPIC_CAPABILITIES[_TOPIC], "reason": "Keep a log of finished work items."}]
        }
    },
)
_NOTIFY = {"presentation:notify": "notifications from"}

KINDS = {
    "voice_backend": ContributionKind(
        "voice backend",
        "high",
        {
            "voice_backend": Starter(
                _voice("voice", "tts", streaming=True), "voice", ('tts("voice")(voice.synthesize)',)
            ),
            "asr": Starter(
                _voice("recognition", "asr", speculative=False),
                "recognition",
                ('asr("recognition")(recognition.transcribe)',),
            ),
        },
        needs_runner=True,
        shape_key="role",
        shapes=("tts", "asr"),
        optional_grants=_NOTIFY,
        closed_shapes={"asr": "speech recognition"},
    ),
    "skill": ContributionKind(
        "skill",
        "low",
        {"skill": _SKILL},
        prompt_file=SKILL_FILE,
        checks=("skills.check_skills",),
        reference_file_checks=("skills.check_skill_folders",),
    ),
    "mcp_server": ContributionKind(
        "MCP server",
        "medium",
        {"mcp_server": _SERVER, "mcp_stdio": _LOCAL_SERVER},
        needs_setup=True,
        shape_key="transport",
        shapes=("stdio", "http"),
        shape_risks={"stdio": "high"},
        checks=("servers.check_servers", "servers.check_command_files", "servers.check_argument_files"),
        reference_checks=("servers.check_servers_as_reference",),
        reference_file_checks=("servers.check_command_files",),
    ),
    "theme": ContributionKind(
        "theme",
        "low",
        {"theme": _THEME},
        checks=("themes.check_themes", "images.check_image_names", "images.check_image_files"),
        reference_checks=("themes.check_tokens", "images.check_image_names"),
        reference_file_checks=("images.check_image_files",),
    ),
    "context_source": ContributionKind(
        "context source",
        "high",
        {"context_source": _FACTS, "memory": _MEMORY},
        needs_runner=True,
        optional_grants={"conversation.current:read": "the user's words, to", **_NOTIFY},
        in_experimental_host=False,
    ),
    "observer": ContributionKind(
        "observer",
        "high",
        {"observer": _WORK_LOG},
        needs_runner=True,
        optional_grants=_NOTIFY,
        in_experimental_host=False,
    ),
}
RUNNER_KINDS = tuple(name for name, kind in KINDS.items() if kind.needs_runner)
STARTER_KINDS = {name: name for name in KINDS} | {each: name for name, kind in KINDS.items() for each in kind.starters}
"""The kind of each starter. Those named after their kind come first."""
