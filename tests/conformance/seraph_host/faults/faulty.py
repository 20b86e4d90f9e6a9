"""Every fault. As a program, `faulty.py NAME --port N --workspace DIR` serves the host with that fault."""

import sys

import pytest

from seraph_conformance.seraph_host.reference import serve
from tests.conformance.seraph_host.faults import (  # noqa: F401 (importing them declares their faults)
    approval_faults,
    connector_faults,
    core_faults,
    robustness_faults,
    source_faults,
)
from tests.conformance.seraph_host.faults.rig import FAULTS, Patches

BY_NAME = {fault.name: fault for fault in FAULTS}

if __name__ == "__main__":
    BY_NAME[sys.argv[1]].apply(Patches(pytest.MonkeyPatch()))
    sys.exit(serve.main(sys.argv[2:]))
