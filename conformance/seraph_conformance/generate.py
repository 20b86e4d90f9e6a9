"""`python -m seraph_conformance generate`: for those who work on the kit itself."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from seraph_conformance.core.generated import core_files, suite_files
from seraph_conformance.plugin import SUITES


def main(argv: Sequence[str]) -> int:
    suites = {suite.name: suite for suite in SUITES}
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance generate",
        description="Remake docs/requirements/ and the generated schemas. Run it at the root of a clone.",
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)} (default: all)")
    names = parser.parse_args(argv).suites or list(suites)
    if unknown := [name for name in names if name not in suites]:
        parser.error(f"there is no suite {unknown[0]!r}; choose from {', '.join(suites)}")
    if not Path("schema/seraph_schema").is_dir():
        parser.error("run this at the root of a clone of seraph-kit")
    files = core_files()
    for name in names:
        files |= suite_files(suites[name])
    for name, text in files.items():
        path = Path(name)
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            print(f"Wrote {name}")
    return 0
