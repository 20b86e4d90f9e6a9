"""What some checks cannot run without."""

from __future__ import annotations

import pytest

from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import Need

ENDPOINT = Need("a configurable endpoint", f"pass {PREFIX}-endpoint=KEY")
FAILING = Need("credentials that the service rejects", f"pass {PREFIX}-failing=KEY=VALUE")


def is_met(config: pytest.Config, need: Need) -> bool:
    return bool(config.getoption({ENDPOINT: f"{PREFIX}-endpoint", FAILING: f"{PREFIX}-failing"}[need]))
