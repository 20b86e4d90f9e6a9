"""Each suite's reference implementation, and the pytest options that run the suite against it."""

from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = ROOT / "conformance" / "seraph_conformance"


@dataclass(frozen=True)
class MutatedSuite:
    folder: str
    """Within `seraph_conformance`."""
    runs: list[list[str]]
    """A mutant survives only if every one of these runs passes."""


SUITES = {
    "seraph": MutatedSuite("seraph_host/reference", [["--seraph-host=reference"]]),
    "amadeus-host": MutatedSuite("amadeus_host/reference", [["--amadeus-host=reference"]]),
    "amadeus-runner": MutatedSuite(
        "amadeus_runner/reference",
        [
            [
                f"--amadeus-runner={Path(__file__).resolve().with_name('every_contract')}",
                "--amadeus-runner-failing=api_key=revoked-key",
                "--amadeus-runner-endpoint=endpoint",
            ]
        ],
    ),
}
