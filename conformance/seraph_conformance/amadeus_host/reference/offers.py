"""The contributions of the packages that are active, as the Host's services see them."""

import hmac
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.extension import Extension
from seraph_conformance.amadeus_host.reference.job import Job
from seraph_conformance.amadeus_host.reference.plan import Plan
from seraph_conformance.amadeus_host.results import Refused


@dataclass(frozen=True)
class Offer:
    kind: str
    declared: Mapping[str, Any]
    plan: Plan
    activation: Activation | None

    @property
    def qualified_id(self) -> str:
        return f"{self.plan.install.id}/{self.declared['id']}"

    @property
    def takes_work(self) -> bool:
        return self.activation is not None and self.activation.takes_work(self.kind, self.declared["id"])

    def log(self, text: str) -> None:
        if self.activation is not None:
            self.activation.log.write(text)

    def begin(self, method: str, params: dict[str, Any], seconds: float) -> Job:
        if self.activation is None:
            raise Refused(f"{self.qualified_id} has no Runner.")
        return self.activation.begin(self.kind, self.declared["id"], method, params, seconds)


class Offers:
    def __init__(self, extensions: Callable[[], Mapping[str, Extension]], ref_key: str) -> None:
        self._extensions = extensions
        self._ref_key = ref_key.encode()

    def all(self, kind: str, **traits: str) -> Iterator[Offer]:
        """In order of package id. `traits` are fields of the manifest entry, such as `role="tts"`."""
        for _, extension in sorted(self._extensions().items()):
            if serving := extension.serving():
                plan, activation = serving
                for declared in plan.install.contributions(kind):
                    if traits.items() <= declared.items():
                        yield Offer(kind, declared, plan, activation)

    def find(self, qualified_id: str, kind: str, **traits: str) -> Offer:
        for offer in self.all(kind, **traits):
            if offer.qualified_id == qualified_id:
                return offer
        raise Refused(f"No active package offers the {' '.join([*traits.values(), kind])} {qualified_id}.")

    def opaque(self, offer: Offer, own_id: str) -> str:
        """A stand-in for one of the Host's ids: always the same for this package, and of no use to another."""
        return hmac.new(self._ref_key, f"{offer.plan.install.id}\n{own_id}".encode(), "sha256").hexdigest()[:32]
