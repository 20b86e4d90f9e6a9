#!/usr/bin/env python3
"""A drop-in for Seraph's script of this name, from a clone: the same arguments, report and exit status."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("validator", "schema")]

if __name__ == "__main__":
    from seraph_validator.cli import run
    from seraph_validator.cli.validate_pack import main

    run(main)
