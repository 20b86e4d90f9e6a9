"""Every fault. As a program, `faulty_host.py ID --port N --workspace DIR` serves the host with that fault."""

import sys

from seraph_conformance.seraph_host.reference import serve
from tests.conformance.faults import by_id
from tests.conformance.seraph_host.faults import (
    approval_faults,
    bystander_faults,
    connector_faults,
    lifecycle_faults,
    robustness_faults,
    source_faults,
    validation_faults,
)

_MODULES = (
    validation_faults,
    lifecycle_faults,
    approval_faults,
    source_faults,
    connector_faults,
    bystander_faults,
    robustness_faults,
)
FAULTS = by_id([fault for module in _MODULES for fault in module.FAULTS])

if __name__ == "__main__":
    with FAULTS[sys.argv[1]].applied():
        sys.exit(serve.main(sys.argv[2:]))
