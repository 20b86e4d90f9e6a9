"""What the subcommands share."""

from __future__ import annotations

import os
import sys


def wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR"):
        return True
    # The old Windows console prints escape sequences as text; its successors announce themselves.
    understands = os.name != "nt" or any(name in os.environ for name in ("WT_SESSION", "TERM", "TERM_PROGRAM"))
    return understands and os.environ.get("TERM") != "dumb" and sys.stdout is not None and sys.stdout.isatty()
