"""Names and limits of the Amadeus Extension Protocol that its JSON Schemas do not hold."""

from seraph_validator.core.limits import KIB

MANIFEST = "amadeus-extension.json"
SKILL_FILE = "SKILL.md"
SCHEMAS = {"amadeus.extension/v0": "amadeus/manifest-v0", "amadeus.extension/v1": "amadeus/manifest-v1"}

MAX_MANIFEST_BYTES = 256 * KIB

HOST_API = "0.1"
# The environment that the catalog qualifies packages for. Verdicts never depend on the machine that we run on.
TARGET_PYTHON = "3.12.10"
TARGET_PLATFORM = "win32"

SDK_NAME = "amadeus-extension-sdk"
SDK_VERSION = "0.1.0"
SDK_MODULE = "amadeus_extension"
ENTRY_POINT_GROUP = "amadeus.extensions"

TOPIC_CAPABILITIES = {
    "work.item.updated": "events.work:read",
    "conversation.turn.completed": "conversation.history:read",
}
