"""`python launch_puppet.py [FAULT_OR_ODDITY]` runs the puppet with those patches."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[3]))
    from tests.conformance.amadeus_runner.faults import FAULTS
    from tests.conformance.amadeus_runner.oddities import ODDITIES
    from tests.conformance.amadeus_runner.puppet import Puppet
    from tests.conformance.faults import applied

    patches = ODDITIES | {id: fault.patches for id, fault in FAULTS.items()}
    with applied(patch for name in sys.argv[1:] for patch in patches[name]):
        Puppet().run()
