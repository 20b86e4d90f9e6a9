"""Run every command on an input, and on ten times that input: `python -m benchmarks.growth [PATTERN]`.

Ten times the input may take at most eleven times the CPU. Needs a POSIX system. Exits 1 if any takes more.
"""

import re
import sys
import tempfile
from pathlib import Path

from benchmarks import commands, inputs
from benchmarks.inputs import CASE, READ, flow, listed, numbered, skills

MOST = 11
ROUNDS = 3


def steps(root, count, step=READ):
    flow(root, listed(step, count))


def mistakes(root, count):
    steps(root, count, READ.replace("path }}", "steps.raed_N.result }}"))


def secret_and_line(root, size):
    """A finding has the file masked, and each place of the long line starts like the secret."""
    skills(root, 1, f"{inputs.MISTAKE}token: {'a' * size}1b2c3d\n", "a" * size + "\n")


def comments(root, count):
    skills(root, 1, numbered("noteN: a  # seraph-kit: ignore[misspelt-key]\n", count))


def modules(root, count):
    inputs.modules(root, "import json\n\n\ndef load(text):\n    return json.loads(text)\n", count)


def members(root, count):
    inputs.archive(root, ((f"data/{number}.txt", "A note.\n") for number in range(count)))


def cases(root, count):
    flow(root, listed(READ, 3), listed(CASE, count))


SHAPES = (
    # What grows, its usual size, what writes it, and the commands. `explain` and `new` read no input.
    ("files", 1000, skills, ("validate", "inspect", "diff", "add")),
    ("files", 200, skills, ("diff --base", "the Action", "server", "editor", "init")),
    ("steps", 1000, steps, ("validate",)),
    ("steps", 500, steps, ("dry-run",)),
    ("findings", 400, mistakes, ("validate", "validate as text", "validate as SARIF", "--write-baseline")),
    ("characters to mask", 100_000, secret_and_line, ("validate",)),
    ("ignore comments", 100, comments, ("validate",)),
    ("Python modules", 90, modules, ("validate",)),
    ("members of a ZIP", 900, members, ("validate", "inspect")),
    ("saved cases", 150, cases, ("test",)),
    ("unquoted colons", 200, inputs.colons, ("--diff", "--fix")),
    ("servers", 100, inputs.workspace, ("migrate",)),
)


def seconds(name, write, size):
    """The least of a few runs, each on a fresh copy, since some commands change their input."""
    taken = []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as scratch:
            write(Path(scratch, commands.SUBJECT), size)
            outcome = commands.run(name, Path(scratch).resolve())
        # A run that is refused or cut short takes no longer for a larger input.
        if outcome.has_crashed or outcome.status == 2 or "than the limit" in outcome.output + outcome.errors:
            sys.exit(f"{name} did not finish at {size:,}:\n{(outcome.output + outcome.errors)[-2000:]}")
        taken.append(outcome.seconds)
    return min(taken)


def measure(pattern=""):
    """Rows for `speed.py`."""
    for what, size, write, names in SHAPES:
        for name in names:
            if re.search(pattern, label := f"{name}: {10 * size:,} {what} / {size:,}"):
                large, usual = seconds(name, write, 10 * size), seconds(name, write, size)
                yield label, f"{large:.3f} s / {usual:.3f} s", large / usual, MOST


def main():
    missed = False
    for label, times, ratio, most in measure(*sys.argv[1:2]):
        missed |= ratio > most
        print(f"{label:<56} {times:>20} {ratio:>6.2f}  {'MISSED' if ratio > most else 'ok'}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
