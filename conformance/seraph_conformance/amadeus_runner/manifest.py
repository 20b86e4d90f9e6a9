"""The questions that the suite asks of a manifest which fits its schema."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from seraph_conformance.amadeus_protocol import constants

Contribution = dict[str, Any]


@dataclass(frozen=True)
class Manifest:
    value: dict[str, Any]

    @property
    def entry(self) -> str:
        return str(self.value["runtime"].get("entry", ""))

    @property
    def fields(self) -> dict[str, dict[str, Any]]:
        return dict(self.value.get("config", {}))

    @property
    def secret_keys(self) -> list[str]:
        return [key for key, field in self.fields.items() if field.get("secret")]

    def is_live(self, key: str) -> bool:
        """Whether a change to this setting reaches a running Runner."""
        return bool(self.fields.get(key, {}).get("apply", "live") == "live")

    @property
    def capabilities(self) -> list[str]:
        return [request["capability"] for request in self.value.get("permissions", {}).get("host", [])]

    @property
    def contributions(self) -> list[Contribution]:
        """Those that need a Runner, each with its `kind`."""
        kinds = dict.fromkeys(constants.KIND_OF_CONTRACT.values())
        return [{**each, "kind": kind} for kind in kinds for each in self.value["contributes"].get(kind, [])]

    def serving(self, contract: str) -> list[Contribution]:
        return [each for each in self.contributions if each["contract"] == contract]

    @property
    def topics(self) -> list[str]:
        observers = self.serving(constants.OBSERVER_CONTRACT)
        return list(dict.fromkeys(topic for observer in observers for topic in observer["topics"]))

    def topics_under(self, grants: Collection[str]) -> list[str]:
        return [topic for topic in self.topics if constants.GRANT_OF_TOPIC[topic] in grants]

    @property
    def has_memory(self) -> bool:
        return any(source["category"] == "memory" for source in self.serving(constants.CONTEXT_CONTRACT))


def is_remote(contribution: Contribution) -> bool:
    return contribution.get("deployment") == "remote"
