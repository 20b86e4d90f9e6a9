"""What a run has learnt of a Host's basic features, so that a missing one is one failure and not dozens."""

from dataclasses import dataclass, field

from seraph_conformance.core import skip

CAPABILITIES = "packages that request capabilities"
RUNNER = "a probe that starts"
HANDSHAKE = "a package that becomes active"


@dataclass
class KnownFeatures:
    """A feature is a kind of contribution, a method of the adapter, or one of the names above."""

    working: set[str] = field(default_factory=set)
    missing: dict[str, str] = field(default_factory=dict)
    """The reason to skip a check that needs the feature."""
    suspects: dict[str, str] = field(default_factory=dict)
    """What a failed check has used, and that check's requirement."""
    takes_early_start: bool | None = None
    """Whether the Host installs a wheel that has the probe's `sitecustomize` module. None until it has shown."""

    def require(self, feature: str) -> None:
        if feature in self.missing:
            skip(self.missing[feature])
