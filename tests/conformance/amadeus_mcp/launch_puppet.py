"""`launch_puppet.py BEHAVIOUR PACKAGE_FOLDER`, where BEHAVIOUR is a fault's id, `sound` or `odd`."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parents[3]))
    from tests.conformance.amadeus_mcp import faults, puppet
    from tests.conformance.faults import applied

    behaviours = {"sound": [], "odd": faults.ODDITIES} | {fault.id: fault.patches for fault in faults.FAULTS}
    with applied(behaviours[sys.argv[1]]):
        puppet.main()
