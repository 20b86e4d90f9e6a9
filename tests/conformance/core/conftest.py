import pytest


@pytest.fixture(scope="session")
def run_toy(run_conformance):
    """`run_toy("must,should", ...)` runs the toy suite against a target with those faults."""

    def run(faults, *arguments, **options):
        target = [] if faults is None else [f"--toy={faults}"]
        return run_conformance(*target, *arguments, plugin="tests.conformance.core.toy.plugin", **options)

    return run
