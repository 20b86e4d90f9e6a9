"""Fuzz one reader with atheris: `python -m benchmarks.fuzz TARGET FOLDER [libFuzzer options]`.

FOLDER keeps the corpus, and any input that failed. Add such a file to the options to run that input alone.
"""

import re
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import atheris

from benchmarks.fuzz.targets import TARGETS

PACKAGES = ("seraph_validator", "seraph_conformance", "yaml")


def modules():
    """Their names come from the files, since a module that has been imported can no longer be instrumented."""
    for package in PACKAGES:
        folder = Path(find_spec(package).origin).parent
        for file in folder.rglob("*.py"):
            yield ".".join(file.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__")


def write_dictionary(path, seeds, words):
    """The target's own words, and those of its seeds."""
    found = {word for seed in seeds for word in re.findall(rb"[A-Za-z_][\w.-]{2,30}", seed)}
    entries = sorted(found | {word.encode() for word in words})
    path.write_text("".join('"' + "".join(f"\\x{byte:02x}" for byte in entry) + '"\n' for entry in entries))


if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
    sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
name, folder, *options = sys.argv[1:]
target, corpus = TARGETS[name], Path(folder, name)
corpus.mkdir(parents=True, exist_ok=True)

# Instrumented code runs many times slower, so only the target's own readers are.
others = [module for module in modules() if not re.search(target.instrumented, module)]
# The block stays open, since the readers import their error paths only when they need them.
with atheris.instrument_imports(include=PACKAGES, exclude=others):
    module, _, function = target.function.partition(".")
    module = import_module(f"benchmarks.fuzz.{module}")
    seeds = [seed for seed in getattr(module, f"{function}_seeds")() if seed]
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    write_dictionary(corpus.with_suffix(".dict"), seeds, target.words)
    defaults = ["-max_total_time=600", "-timeout=20", "-print_final_stats=1", f"-artifact_prefix={corpus}-"]
    defaults += [f"-max_len={target.longest}", f"-dict={corpus.with_suffix('.dict')}"]
    inputs = [] if any(Path(option).is_file() for option in options) else [str(corpus)]
    atheris.Setup([sys.argv[0], *inputs, *defaults, *options], getattr(module, function))
    atheris.Fuzz()
