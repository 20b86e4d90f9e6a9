"""What each check needs the adapter to claim."""

from seraph_conformance.amadeus_host.claims import Claims, Feature, Kind
from seraph_conformance.core import Need, skip

_MET_BY: dict[Need, set[str]] = {}


def _need(name: str, how: str, *met_by: str) -> Need:
    need = Need(name, how)
    _MET_BY[need] = set(met_by)
    return need


def _kind(name: str, kind: Kind) -> Need:
    return _need(name, f'add "{kind}" to the adapter\'s kinds', kind)


def _feature(name: str, feature: Feature) -> Need:
    return _need(name, f'add "{feature}" to the adapter\'s features', feature)


TTS = _kind("speech synthesis", "tts")
ASR = _kind("speech recognition", "asr")
CONTEXT = _kind("context sources", "context_source")
OBSERVERS = _kind("observers", "observer")
MCP = _kind("MCP servers", "mcp_server")
THEMES = _kind("themes", "theme")
DECLARATIVE = _need(
    "a kind without a Runner",
    'add "skill", "theme" or "mcp_server" to the adapter\'s kinds',
    *("skill", "theme", "mcp_server"),
)
ZIP_OR_FOLDER = _need("ZIP or folder packages", 'add "zip" or "folder" to the adapter\'s features', "zip", "folder")
DIGEST = _feature("expected digests", "digest")
GRANTS = _feature("grants", "grants")
INTERRUPT = _feature("interrupted speech", "interrupt")
MEMORY = _feature("memory management", "memory")
RECORD = _feature("access to the record", "record")
FULL = _need("the full profile", 'the restart-based profile waives this; claim profile="full"', "full")


def is_claimed(claims: Claims, need: Need) -> bool:
    return not _MET_BY[need].isdisjoint([*claims.kinds, *claims.features, claims.profile])


def require(claims: Claims, *needs: Need) -> None:
    """Skip one of a requirement's tests that needs more than the others."""
    if unmet := [need for need in needs if not is_claimed(claims, need)]:
        skip("; ".join(f"needs {need.name}: {need.how}" for need in unmet))
