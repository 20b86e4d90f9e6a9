"""Compare `--format seraph` with Seraph's own validator on generated packages.

    python -m benchmarks.differential.compare --peer "python ../seraph/scripts/extensions/validate_pack.py"

The peer is started with one folder as its last argument, and prints its JSON report. With --batch it is started once,
reads folders from its input, one a line, and prints each report on one line (`null` where it would have crashed).
"""

from __future__ import annotations

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.differential.generator import generate, write
from seraph_validator import validate
from seraph_validator.dialects.seraph.report import as_seraph_json


def outline(report: dict[str, Any]) -> dict[str, Any]:
    """Everything in a report but its wording: the verdict, each load error's phase and each issue, in order."""
    return {
        "ok": report["ok"],
        "load_errors": sorted((error["source"], error["phase"]) for error in report.get("load_errors", [])),
        "results": [
            (result["extension_id"], [(i["code"], i["contribution_type"], i["reference"]) for i in result["issues"]])
            for result in report.get("results", [])
        ],
    }


def judge(ours: dict[str, Any], theirs: dict[str, Any] | None) -> str:
    if theirs is None or "error" in theirs:
        # A crash or a bare error has no findings to compare: any refusal agrees with it.
        return "DIFFERENT VERDICT" if ours["ok"] else "refused by both, the peer giving no findings"
    if ours["ok"] != theirs["ok"]:
        return "DIFFERENT VERDICT"
    if outline(ours) != outline(theirs):
        return "DIFFERENT FINDINGS"
    return "accepted by both" if ours["ok"] else "refused by both, with the same findings"


@contextmanager
def peer(command: list[str], batch: bool) -> Iterator[Callable[[Path], Any]]:
    if not batch:
        yield lambda folder: json.loads(subprocess.run([*command, folder], capture_output=True).stdout or "null")
        return
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(folder: Path) -> Any:
            assert process.stdout
            print(folder, file=process.stdin, flush=True)
            return json.loads(process.stdout.readline() or sys.exit("The peer stopped answering."))

        yield ask


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", required=True, help="the command that runs Seraph's validator")
    parser.add_argument("--batch", action="store_true", help="start the peer once, and feed it folders")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=100)
    parser.add_argument("--keep", type=Path, help="save each package with a disagreement in this folder")
    args = parser.parse_args()

    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, peer(shlex.split(args.peer), args.batch) as ask:
        for seed in range(args.first_seed, args.first_seed + args.count):
            tree = generate(seed)
            folder = write(tree, Path(scratch, str(seed)))
            ours, theirs = as_seraph_json(validate(folder, profile="reference", dialect="seraph")), ask(folder)
            tally[outcome := judge(ours, theirs)] += 1
            if outcome.isupper():
                print(f"seed {seed}: {outcome}\n  ours   {outline(ours)}\n  theirs {theirs and outline(theirs)}")
                if args.keep:
                    write(tree, args.keep / str(seed))
            shutil.rmtree(folder)
    print(*(f"{count:7} {outcome}" for outcome, count in tally.most_common()), sep="\n")
    return int(any(map(str.isupper, tally)))


if __name__ == "__main__":
    sys.exit(main())
