#!/usr/bin/env python3
"""`seraph-kit new`, from a clone. It takes the flags of Seraph's script of this name."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / folder) for folder in ("validator", "schema")]

if __name__ == "__main__":
    from seraph_validator.cli import main, run

    run(lambda: main(["new", *sys.argv[1:]]))
