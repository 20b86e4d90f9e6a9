"""Give the validator one input past each limit, beside a sound package: `python -m benchmarks.limits`.

Each must end in a finding within 5 s, under a 1 GiB cap on address space, with the sound package still judged.
Needs a POSIX system. Exits 1 if any does not.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from tests.validator.packages import AMADEUS_MANIFEST, SKILL, seraph_package, write_files

MIB = 1024 * 1024
SECONDS = 5
LAUGHS = "l0: &l0 [x]\n" + "".join(f"l{n}: &l{n} [{f'*l{n - 1}, ' * 9}]\n" for n in range(1, 30))


def manifest(text):
    return lambda root: seraph_package(root, {"manifest.yaml": text})


def instead_of_skill(create):
    def write(root):
        skill = seraph_package(root) / "skills/notes.md"
        skill.unlink()
        create(skill)

    return write


def sparse(path):
    with path.open("wb") as stream:
        stream.truncate(4096 * MIB)


def archive(members):
    def write(root):
        root.mkdir()
        with zipfile.ZipFile(root / "pack.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output:
            output.writestr("amadeus-extension.json", json.dumps(AMADEUS_MANIFEST))
            output.writestr("skills/notes/SKILL.md", SKILL)
            for name, content in members:
                output.writestr(name, content)

    return write


CASES = {
    "a 4 GiB skill": instead_of_skill(sparse),
    "YAML nested 1,000,000 deep": manifest(f"summary: {'[' * 1_000_000}\n"),
    "JSON nested 100,000 deep": lambda root: write_files(root, {"amadeus-extension.json": "[" * 100_000}),
    "aliases that expand to 9^29 values": manifest(LAUGHS),
    "1,000,000 values": manifest(f"summary: [{'a, ' * 1_000_000}]\n"),
    "60,000 files": lambda root: seraph_package(root, {f"data/{n // 1000}/{n}": "" for n in range(60_000)}),
    "a ZIP of 1 GiB unpacked": archive((f"{n}.bin", bytes(64 * MIB)) for n in range(16)),
    "a ZIP of 100,000 members": archive((f"{n}.txt", "") for n in range(100_000)),
    "a link loop": instead_of_skill(lambda path: path.symlink_to(path.name)),
    "a named pipe": instead_of_skill(os.mkfifo),
    "a name of 100,000 characters": manifest(f"contributes:\n  skills: [skills/notes.md, skills/{'a' * 100_000}.md]\n"),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


def holds(label, write):
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch, "excessive"))
        seraph_package(
            Path(scratch, "sound"), {"manifest.yaml": "id: a.b\n", "skills/notes.md": SKILL.replace("notes", "b")}
        )
        command = [sys.executable, "-m", "seraph_validator", "validate", "--format=json", "--no-config", scratch]
        started = time.perf_counter()
        run = subprocess.run(command, capture_output=True, preexec_fn=cap_memory, timeout=60, check=False)
        seconds = time.perf_counter() - started
    sound, excessive = sorted(json.loads(run.stdout)["packages"], key=lambda package: package["id"] != "a.b")
    rules = {finding["rule"] for finding in excessive["findings"]}
    passed = sound["ok"] and not excessive["ok"] and "internal-error" not in rules and seconds <= SECONDS
    print(f"{label:<36} {seconds:5.2f} s  {'ok' if passed else 'MISSED':<6}  {', '.join(sorted(rules))}", flush=True)
    return passed


if __name__ == "__main__":
    verdicts = [holds(label, write) for label, write in CASES.items()]
    sys.exit(0 if all(verdicts) else 1)
