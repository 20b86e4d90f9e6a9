"""Time the validator against yardsticks from the same run, so that the ratios hold on any machine.

    python benchmarks/speed.py
    python benchmarks/speed.py --peer "python path/to/validate_pack.py"

A peer is any command that takes a package or a tree as its last argument. Exits 1 if a target is missed.
"""

import argparse
import math
import os
import platform
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import yaml

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
KIT = [str(Path(sys.executable).with_name("seraph-kit")), "validate"]
MIB = 1024 * 1024

MANIFEST = """\
id: bench.pack-{n}
version: 2026.3.21
display_name: Bench Pack {n}
kind: capability-pack
compatibility:
  seraph: '>=2026.4.11'
publisher:
  name: Bench
trust: local
contributes:
  skills:
{skills}
  workflows:
  - workflows/pack.md
  runbooks:
  - runbooks/pack.yaml
permissions:
  tools:
  - read_file
  execution_boundaries:
  - workspace_read
  data_access:
  - workspace_files
  audit_events:
  - filesystem_read
  network: false
"""
SKILL = """\
---
name: skill-{n}
description: "Summarise a file"
requires:
  tools: []
user_invocable: true
---

Use this when the user wants a file summarised.
"""
AGENT_SKILL = """\
---
name: skill-{n}
description: Summarise a file. Use when the user asks for a summary.
---

Read the file, and give its main points in five lines.
"""
WORKFLOW = """\
---
name: flow-{n}
description: "Read one file"
requires:
  tools: [read_file]
inputs:
  file_path:
    type: string
    description: File to read
steps:
{steps}
---

Reads the file that the user names.
"""
STEP = '  - id: read_0\n    tool: read_file\n    arguments:\n      file_path: "{{ file_path }}"'
RUNBOOK = "id: runbook:bench-{n}\ntitle: Read a file\nsummary: Reads one file.\nworkflow: flow-{n}\n"


def write_package(root, n, *, skills=1, more=None):
    """By default, a manifest, a skill, a workflow and a runbook, the size of Seraph's research pack."""
    files = {f"skills/s{index}.md": SKILL.format(n=f"{n}-{index}") for index in range(skills)} | (more or {})
    files["manifest.yaml"] = MANIFEST.format(n=n, skills="\n".join(f"  - {name}" for name in files))
    files["workflows/pack.md"] = WORKFLOW.format(n=n, steps=STEP)
    files["runbooks/pack.yaml"] = RUNBOOK.format(n=n)
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    return root


def write_tree(root, count):
    for n in range(count):
        write_package(root / f"pack-{n}", n)
    return root


def command(*words, status=0):
    def run():
        finished = subprocess.run(list(map(str, words)), capture_output=True, check=False)
        if status is not None and finished.returncode != status:
            sys.exit(f"{words} exited {finished.returncode}:\n{(finished.stdout + finished.stderr)[-2000:].decode()}")

    return run


def bare_parse(tree):
    """`yaml.safe_load` over a tree's YAML, which is already in memory."""
    texts = [path.read_text(encoding="utf-8") for path in tree.rglob("*.yaml")]
    texts += [path.read_text(encoding="utf-8").split("---")[1] for path in tree.rglob("*.md")]
    return lambda: [yaml.safe_load(text) for text in texts]


def cpu_of_commands():
    """A clock that counts the CPU time of the commands that have ended. It stands still on Windows."""
    times = os.times()
    return times.children_user + times.children_system


def medians(rounds, *jobs, clock=time.perf_counter):
    """The jobs take turns, so that a busy spell slows all of them alike."""
    times = [[] for _ in jobs]
    for _ in range(rounds):
        for job, taken in zip(jobs, times, strict=True):
            started = clock()
            job()
            taken.append(clock() - started)
    return [statistics.median(taken) for taken in times]


def peak_memory(tree):
    """The most resident memory of the command and its workers together, counting shared pages in each."""
    process, peak = psutil.Popen([*KIT, tree], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        try:
            peak = max(peak, sum(member.memory_info().rss for member in [process, *process.children()]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.02)
    return peak


def ratio(label, seconds, yardstick, most=None):
    return label, f"{seconds:.3f} s / {yardstick:.3f} s", seconds / yardstick, most


def one_package(scratch, peer):
    package = write_package(scratch / "one", 0)
    imports = command(sys.executable, "-c", "import yaml, jsonschema")
    jobs = [imports, command(*KIT, package), command(*KIT, EXAMPLES / "amadeus/beep-tts")]
    medians(1, *jobs)
    yardstick, seraph, amadeus = medians(31, *jobs)
    yield ratio("one Seraph package / importing yaml and jsonschema", seraph, yardstick, 0.6)
    yield ratio("one Amadeus package / the same", amadeus, yardstick, 1.4)
    if peer:
        yield ratio("peer, one package / the same", *medians(3, command(*peer, package, status=None)), yardstick)


def trees(scratch, peer):
    small, large = write_tree(scratch / "small", 1000), write_tree(scratch / "large", 10_000)
    parse, kit, serial = medians(5, bare_parse(small), command(*KIT, small), command(*KIT, "--jobs=1", small))
    yield ratio("1,000 packages / yaml.safe_load of their files", kit, parse, 0.35)
    yield ratio("the same with --jobs=1", serial, parse)
    if peer:
        yield ratio("peer, 1,000 packages / the same", *medians(1, command(*peer, small, status=None)), parse)
    yield ratio("10,000 packages / 1,000", *medians(3, command(*KIT, large)), kit, 11)
    yield "10,000 packages, peak MiB", "", peak_memory(large) / MIB, 300


def growth(*_):
    sys.path.append(str(EXAMPLES.parent))
    from benchmarks.growth import measure

    return measure()


def skills(scratch, _):
    """Against agnix, a linter of skills that is written in Rust. Both read the same files."""
    if not (agnix := shutil.which("agnix", path=os.path.dirname(sys.executable))):
        yield "500 skills / agnix: not measured, `pip install agnix`", "", math.nan, 1.3
        return
    files = {f"skills/skill-{n}/SKILL.md": AGENT_SKILL.format(n=n) for n in range(500)}
    package = write_package(scratch / "skills", 0, skills=0, more=files)
    times = medians(21, command(*KIT, package), command(agnix, package), clock=cpu_of_commands)
    yield ratio("500 skills / agnix, in CPU time", *times, 1.3)


def editing(scratch, _):
    from editing import measure

    tree = write_tree(scratch / "edited", 1000)
    yield from measure(tree, *medians(5, command(*KIT, tree)))


def main():
    parts = {"one": one_package, "trees": trees, "skills": skills, "growth": growth, "editing": editing}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peer", type=shlex.split, help="another validator's command, to time beside ours")
    parser.add_argument("--only", choices=parts, help="run one part")
    arguments = parser.parse_args()
    print(f"Python {platform.python_version()}, {os.cpu_count()} cores, libyaml: {yaml.__with_libyaml__}")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for part in [parts[arguments.only]] if arguments.only else parts.values():
            for label, times, figure, most in part(Path(scratch), arguments.peer):
                verdict = "" if most is None else f"{'ok' if figure <= most else 'MISSED'} (at most {most})"
                missed |= verdict.startswith("MISSED")
                print(f"{label:<52} {times:>20} {figure:>8.2f}  {verdict}", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
