"""The reference Runner: all five contracts on the standard library alone.

A private environment holds a copy of this package under the name `amadeus_extension`, which is the module that Hosts
launch. That is why its modules import each other relatively, and nothing else of the kit.
"""

from .authoring import (
    ASRRequest,
    AudioChunk,
    CancelledError,
    ContextQuery,
    ContributionError,
    Event,
    Extension,
    MemoryStore,
    RequestContext,
    TTSRequest,
)

__version__ = "0.1.0"

__all__ = [
    "ASRRequest",
    "AudioChunk",
    "CancelledError",
    "ContextQuery",
    "ContributionError",
    "Event",
    "Extension",
    "MemoryStore",
    "RequestContext",
    "TTSRequest",
]
