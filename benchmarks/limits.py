"""Try the commands on inputs past each limit, and on the dearest ones inside them: `python -m benchmarks.limits`.

Each run must end without a crash, within 10 s of CPU for each package that it reads, under a 1 GiB cap on address
space. A sound package lies beside the input, and must still be judged. Needs a POSIX system. Exits 1 if any run fails.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from benchmarks import commands, extremes
from tests.validator.packages import SKILL, seraph_package

SECONDS = 10
VERDICTS = ("validate as text", "inspect", "diff", "diff --base", "the Action", "dry-run", "--fix")
"""The commands that must not succeed on a package that is past a limit."""


@contextmanager
def repository(write):
    root = Path(tempfile.mkdtemp()).resolve()
    try:
        files = {"manifest.yaml": "id: a.sound\n", "skills/notes.md": SKILL.replace("notes", "sound")}
        seraph_package(root / "packs/sound", files)
        write(root / commands.SUBJECT)
        yield root
    finally:
        # Python's own removal recurses, and so fails on the deepest input.
        subprocess.run(["rm", "-rf", root], check=True)


def faults(name, outcome, *, is_past):
    if outcome.has_crashed:
        yield f"crashed with {outcome.status}: {outcome.errors[-200:] or 'internal-error'}"
    elif name == "validate":
        packages = json.loads(outcome.output)["packages"]
        others = [package for package in packages if package["id"] != "a.sound"]
        rules = [finding["rule"] for package in others for finding in package["findings"]]
        if [package["ok"] for package in packages if package["id"] == "a.sound"] != [True]:
            yield "the sound package did not pass"
        if is_past and (len(rules) != 1 or others[0]["ok"]):
            yield f"expected one error, but found {rules[:5]}"
        if not is_past and "limit-exceeded" in rules:
            yield "it is past a limit"
    elif is_past and name in VERDICTS and outcome.status == 0:
        yield "it succeeded"
    if outcome.seconds > SECONDS * (2 if name in commands.COMPARING else 1):
        yield "too slow"


def holds(label, case, only, *, is_past):
    write, *names = case if isinstance(case, tuple) else (case,)
    passed = True
    with repository(write) as root:
        for name in filter(only.search, dict.fromkeys(["validate", *names])):
            outcome = commands.run(name, root)
            found = "; ".join(faults(name, outcome, is_past=is_past))
            figures = f"{outcome.seconds:5.2f} s {outcome.peak_mib:5.0f} MiB"
            print(f"{label:<44} {name:<18} {figures}  {f'MISSED: {found}' if found else 'ok'}", flush=True)
            passed &= not found
    return passed


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--input", type=re.compile, default="", help="only the inputs whose label has this pattern")
    parser.add_argument("--command", type=re.compile, default="", help="only the commands whose name has this pattern")
    parser.add_argument("--share", type=float, default=1, help="for a quick look: this part of each input inside")
    arguments = parser.parse_args()
    verdicts = [
        holds(f"{group}: {label}", case, arguments.command, is_past=group == "past")
        for group, cases in (("past", extremes.PAST), ("inside", extremes.inside(arguments.share)))
        for label, case in cases.items()
        if arguments.input.search(f"{group}: {label}")
    ]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
