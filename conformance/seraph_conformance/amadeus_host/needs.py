"""What each check needs the adapter to claim."""

from dataclasses import dataclass

from seraph_conformance.amadeus_host.adapter import Claims
from seraph_conformance.core import Need, skip


@dataclass(frozen=True)
class ClaimNeed(Need):
    met_by: tuple[str, ...]
    """Any one of these claims is enough."""


def _need(name: str, field: str, *claims: str) -> Need:
    *others, last = (f'"{claim}"' for claim in claims)
    choice = f"{', '.join(others)} or {last}" if others else last
    return ClaimNeed(name, f"add {choice} to the adapter's {field}", claims)


TTS = _need("speech synthesis", "kinds", "tts")
ASR = _need("speech recognition", "kinds", "asr")
CONTEXT = _need("context sources", "kinds", "context_source")
OBSERVERS = _need("observers", "kinds", "observer")
MCP = _need("MCP servers", "kinds", "mcp_server")
THEMES = _need("themes", "kinds", "theme")
DECLARATIVE = _need("a kind without a Runner", "kinds", "skill", "theme", "mcp_server")
ZIP_OR_FOLDER = _need("ZIP or folder packages", "features", "zip", "folder")
DIGEST = _need("expected digests", "features", "digest")
GRANTS = _need("grants", "features", "grants")
INTERRUPT = _need("interrupted speech", "features", "interrupt")
MEMORY = _need("memory management", "features", "memory")
RECORD = _need("access to the record", "features", "record")
FULL = ClaimNeed("the full profile", 'the restart-based profile waives this; claim profile="full"', ("full",))


def is_claimed(claims: Claims, need: Need) -> bool:
    claimed = {*claims.kinds, *claims.features, claims.profile}
    return isinstance(need, ClaimNeed) and not claimed.isdisjoint(need.met_by)


def require(claims: Claims, *needs: Need) -> None:
    """Skip one of a requirement's tests that needs more than the others."""
    if unmet := [need for need in needs if not is_claimed(claims, need)]:
        skip("; ".join(f"needs {need.name}: {need.how}" for need in unmet))
