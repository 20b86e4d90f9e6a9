"""The one driver that all of a run's validator checks share."""

from collections.abc import Iterator
from contextlib import closing

import pytest

from seraph_conformance.validator.options import options_of


@pytest.fixture(scope="session")
def _validator_driver(pytestconfig: pytest.Config) -> Iterator[object]:
    from seraph_conformance.validator.driver import ValidatorDriver

    with closing(ValidatorDriver(options_of(pytestconfig))) as driver:
        yield driver
