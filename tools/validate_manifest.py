#!/usr/bin/env python3
"""`seraph-kit validate`, from a clone."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("validator", "schema")]

if __name__ == "__main__":
    from seraph_validator.cli import main, run

    run(lambda: main(["validate", *sys.argv[1:]]))
