"""What a server's tools take of a model's prompt, by the validator's estimate."""

import json
from collections.abc import Sequence

from seraph_conformance.mcp.client import Json
from seraph_validator.dialects.amadeus.hosting import ESTIMATE, tokens

ESTIMATE_NOTE = f"The estimate is {ESTIMATE}."
_MOST_NAMED = 5


def cost_of(tool: Json) -> int:
    """In tokens: its name, description and input schema as compact JSON, which is what a model is sent."""
    sent = {key: tool[key] for key in ("name", "description", "inputSchema") if tool.get(key) is not None}
    return tokens(json.dumps(sent, ensure_ascii=False, separators=(",", ":")))


def describe_cost(tools: Sequence[Json]) -> str:
    if not tools:
        return "no tools, so no tokens in the prompt."
    costs = sorted(((cost_of(tool), tool["name"]) for tool in tools), reverse=True)
    total = f"about {sum(cost for cost, _ in costs):,} tokens of each prompt"
    if len(tools) == 1:
        return f"its one tool takes {total}."
    largest = ", ".join(f"{name} {cost:,}" for cost, name in costs[:_MOST_NAMED])
    return f"its {len(tools):,} tools take {total} (the largest: {largest})."
