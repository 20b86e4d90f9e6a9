"""Valid contributions of each kind, with the files that they name, for probe packages."""

from dataclasses import dataclass, field
from typing import Any

from seraph_conformance.amadeus_protocol import constants
from seraph_validator.dialects.amadeus.hosting import RUNNER_KINDS

READ_WORK = constants.GRANT_OF_TOPIC[constants.WORK_TOPIC]
READ_HISTORY = constants.GRANT_OF_TOPIC[constants.TURN_TOPIC]
MOMENT = "2026-01-02T03:04:05Z"

# No base palette has enough contrast by itself; these few changes give `classic` enough.
READABLE_TOKENS = {
    "--faint": "#5B6470",
    **dict.fromkeys(["--selection-bg", "--subtle-fill", "--selected-fill", "--focus-fill"], "#F0F2F5"),
}


@dataclass(frozen=True)
class ProbeContribution:
    kind: str
    declared: dict[str, Any]
    files: dict[str, bytes] = field(default_factory=dict)

    @property
    def needs_runner(self) -> bool:
        return self.kind in RUNNER_KINDS

    @property
    def claim(self) -> str:
        """Its kind, as an adapter claims it."""
        return str(self.declared.get("role", self.kind))

    @property
    def registration(self) -> dict[str, str]:
        return {"kind": self.kind, "id": self.declared["id"], "contract": self.declared["contract"]}


def tts(name: str = "voice", **changes: Any) -> ProbeContribution:
    declared = {"role": "tts", "deployment": "local", "languages": ["en"], "streaming": True}
    return ProbeContribution("voice_backend", {"id": name, "contract": constants.TTS_CONTRACT, **declared, **changes})


def asr(name: str = "ears", **changes: Any) -> ProbeContribution:
    declared = {"role": "asr", "deployment": "local", "languages": ["en"], "speculative": True}
    return ProbeContribution("voice_backend", {"id": name, "contract": constants.ASR_CONTRACT, **declared, **changes})


def context_source(name: str = "facts", **changes: Any) -> ProbeContribution:
    declared = {"category": "knowledge", "max_tokens": 100, "deadline_ms": 500}
    return ProbeContribution(
        "context_source", {"id": name, "contract": constants.CONTEXT_CONTRACT, **declared, **changes}
    )


def observer(*topics: str) -> ProbeContribution:
    return ProbeContribution(
        "observer", {"id": "watch", "contract": constants.OBSERVER_CONTRACT, "topics": list(topics)}
    )


def mcp_server(name: str, **fields: Any) -> ProbeContribution:
    return ProbeContribution("mcp_server", {"id": name, "contract": "amadeus.mcp-server/v0", **fields})


def skill() -> ProbeContribution:
    text = b"---\nname: probe-notes\ndescription: Use when asked whether the probe is installed.\n---\n\nSay yes.\n"
    declared = {"id": "notes", "contract": "amadeus.skill/v0", "path": "skills/probe-notes"}
    return ProbeContribution("skill", declared, {"skills/probe-notes/SKILL.md": text})


def theme(tokens: dict[str, str] = READABLE_TOKENS, background: bytes | None = None) -> ProbeContribution:
    declared: dict[str, Any] = {"id": "look", "contract": "amadeus.ui.theme/v0", "base": "classic", "tokens": tokens}
    if background is None:
        return ProbeContribution("theme", declared)
    declared["background"] = {"image": "background.png", "fit": "cover", "dim": 0.5}
    return ProbeContribution("theme", declared, {"background.png": background})


def plain_contribution(claim: str, mcp_url: str) -> ProbeContribution:
    """The plainest one of a kind that an adapter can claim."""
    server = mcp_server("tools", transport="http", url=mcp_url)
    choices = [tts(), asr(), context_source(), observer(constants.WORK_TOPIC), server, skill(), theme()]
    return next(choice for choice in choices if choice.claim == claim)


def setting(**changes: Any) -> dict[str, Any]:
    """A config field: a string, unless `changes` say otherwise."""
    return {"type": "string", "title": "A setting", **changes}


def work_event(**changes: Any) -> dict[str, Any]:
    return {"work_item_ref": "host-work-1", "title": "Tidy up", "state": "running", "updated_at": MOMENT, **changes}


def turn_event(**changes: Any) -> dict[str, Any]:
    ids = {"session_ref": "host-session-1", "turn_id": "host-turn-1"}
    texts = {"user_text": "Hello.", "assistant_text": "Hello to you.", "language": "en"}
    return {**ids, **texts, "interrupted": False, "completed_at": MOMENT, **changes}
