"""`python launch_puppet.py [FAULT_OR_ODDITY]` runs the puppet, bent in that way."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[3]))
    from tests.conformance.amadeus_runner.bends import bent
    from tests.conformance.amadeus_runner.faults import FAULTS

    name = sys.argv[1] if sys.argv[1:] else None
    if name is None or name in FAULTS:
        bent(FAULTS[name].bends if name else ()).run()
    else:
        from tests.conformance.amadeus_runner.oddities import ODDITIES

        bent(ODDITIES[name]).run()
