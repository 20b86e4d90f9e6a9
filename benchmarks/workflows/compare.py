"""Compare the kit's verdicts and dry runs with a real executor, on generated workflows.

The peer reads lines of JSON,
{"text": WORKFLOW, "workspace": {PATH: TEXT}, "calls": [{"inputs": {...}, "direct": BOOL}]},
and answers each with one line: for every call, {"completed": BOOL, "refused": [STEP, ...], "detail": TEXT}. A step is
refused if its tool returned an error text, or raised under `continue_on_error`. It asks for no approval.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from typing import Any

from benchmarks.workflows.generator import WORKSPACE, Draft
from seraph_validator import dialects
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.base import PackageLocation
from seraph_validator.dialects.running import RunRequest
from seraph_validator.options import Options
from seraph_validator.pipeline import load_package

MANIFEST = """\
{id: acme.demo, version: 1.0.0, display_name: Demo, kind: capability-pack, compatibility: {seraph: ">=2026.4.11"},
 publisher: {name: Acme}, trust: local, contributes: {workflows: [workflows/demo.md]}, permissions: %s}
"""


def judge(draft: Draft, runs: list[dict[str, Any]]) -> tuple[str, str, list[str]]:
    """The kit's verdict, how the real runs went, and each disagreement."""
    seraph = dialects.load("seraph")
    boundaries = [each for tool in draft.tools for each in seraph.tools()[tool].boundaries]
    permissions = json.dumps({"tools": draft.tools, "execution_boundaries": boundaries, "network": True})
    files = MemoryFiles({"manifest.yaml": (MANIFEST % permissions).encode(), "workflows/demo.md": draft.text.encode()})
    loaded = load_package(PackageLocation("seraph", "", "manifest.yaml"), files, Options())
    severities = {finding.severity for finding in loaded.report.findings}
    verdict = next((each for each in ("error", "warning") if each in severities), "pass")
    works = [run["completed"] and not run["refused"] for run in runs]
    outcome = "all work" if all(works) else "some work" if any(works) else "none works"
    disagreements = []
    if (verdict == "pass" and not all(works)) or (verdict == "error" and any(works)):
        disagreements.append(f"{verdict}, and {outcome}: {[each.message for each in loaded.report.findings]}")
    for call, real, did_work in zip(draft.calls, runs, works, strict=True):
        dry = seraph.dry_run(loaded.package, files, RunRequest("demo", call["inputs"], {}, call["direct"]))
        problems = [problem for each in dry.calls for problem in each.problems]
        is_refused = bool(dry.failure) or any(problem.is_refusal for problem in problems)
        # Where it calls a value doubtful, the dry run predicts nothing.
        if (is_refused and did_work) or not (did_work or is_refused or problems):
            disagreements.append(f"the dry run of {call} differs: {real['detail']}")
    return verdict, outcome, disagreements


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", required=True, metavar="COMMAND", help="a shell command that runs the real executor")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    drafts = {seed: Draft(seed) for seed in range(options.first_seed, options.first_seed + options.count)}
    requests = [
        json.dumps({"text": each.text, "workspace": WORKSPACE, "calls": each.calls}) for each in drafts.values()
    ]
    peer = subprocess.run(
        options.peer, shell=True, input="\n".join(requests) + "\n", stdout=subprocess.PIPE, text=True, check=True
    )
    counts: Counter[tuple[str, str]] = Counter()
    differing = 0
    for (seed, draft), line in zip(drafts.items(), peer.stdout.splitlines(), strict=True):
        verdict, outcome, disagreements = judge(draft, json.loads(line))
        counts[verdict, outcome] += 1
        if disagreements:
            differing += 1
            print(f"seed {seed}", *disagreements, draft.text, sep="\n")
    for (verdict, outcome), count in sorted(counts.items()):
        print(f"{verdict:<8} {outcome:<11} {count:>5}")
    print(f"{differing} of {len(drafts)} workflows with a disagreement")
    return int(bool(differing))


if __name__ == "__main__":
    sys.exit(main())
