"""Fuzz one reader with atheris: `python -m benchmarks.fuzz TARGET FOLDER [libFuzzer options]`.

FOLDER keeps the corpus, and any input that failed.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["seraph_validator", "seraph_conformance", "yaml"]):
    from benchmarks.fuzz.targets import TARGETS

    if len(sys.argv) < 3 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    name, folder, *options = sys.argv[1:]
    target, seeds = TARGETS[name]
    corpus = Path(folder, name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    # Inside the block, since the readers import their error paths only when they need them.
    defaults = ["-max_total_time=600", "-timeout=20", "-print_final_stats=1", f"-artifact_prefix={corpus}-"]
    atheris.Setup([sys.argv[0], str(corpus), *defaults, *options], target)
    atheris.Fuzz()
