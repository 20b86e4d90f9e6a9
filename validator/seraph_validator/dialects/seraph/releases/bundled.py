"""The names that every Seraph already has, which a package may refer to or collide with."""

from __future__ import annotations

_ROUTINES = (
    "source-daily-review",
    "source-evidence-review",
    "source-goal-alignment",
    "source-progress-report",
    "source-progress-review",
)
_CATALOGUE_SKILLS = (
    "code-review",
    "daily-standup",
    "evening-journal",
    "goal-reflection",
    "moltbook",
    "morning-intention",
    "web-briefing",
    "weekly-planner",
)
_STARTER_PACKS = ("daily-operator-rhythm", "research-briefing", "weekly-alignment", *_ROUTINES)

CORE_PACKAGES: dict[str, dict[str, tuple[str, ...]]] = {
    "seraph.core-capabilities": {
        "skills": (*_CATALOGUE_SKILLS, *_ROUTINES),
        "workflows": ("goal-snapshot-to-file", "web-brief-to-file"),
        "runbooks": tuple(f"runbook:{name}" for name in _STARTER_PACKS),
        "starter_packs": _STARTER_PACKS,
    },
    "seraph.core-channel-adapters": {"channel_adapters": ("browser-websocket", "native-notification")},
    "seraph.core-managed-connectors": {"managed_connectors": ("github-managed",)},
    "seraph.core-observer-sources": {"observer_definitions": ("time", "calendar", "git", "goals")},
}
DEFAULT_MCP_SERVERS = ("github", "http-request")
CATALOGUE_ITEMS = (*_CATALOGUE_SKILLS, *DEFAULT_MCP_SERVERS)
FIRST_PARTY_PREFIX = "seraph."
