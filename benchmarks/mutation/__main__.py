"""Measures a conformance suite: how many mechanical changes to its reference implementation does it notice?

A first run records which tests execute each statement. Each mutant then meets those tests, and if it lives, the whole
suite. `survivors/SUITE.yaml` says, by id, why no peer could see a survivor. Exit status 1: one has no such reason.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import reach
import yaml
from mutants import mutants_in, sample
from suites import SUITES
from trial import KitCopy

FIRST_RUN_LIMIT = 1800


def parse_arguments():
    parser = argparse.ArgumentParser("python benchmarks/mutation", description=__doc__)
    parser.add_argument("--suite", required=True, choices=SUITES)
    parser.add_argument("--count", type=int, default=50, help="the size of the sample (default: 50)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="ID", help="these mutants, in place of a sample")
    parser.add_argument("--list", action="store_true", help="show the mutants, and run nothing")
    parser.add_argument("--quick", action="store_true", help="only the tests that execute the changed statement")
    parser.add_argument("--trust", action="store_true", help="do not run the mutants that have a reason to survive")
    parser.add_argument("--reach", type=Path, metavar="FILE", help="keep the first run's record here, and reuse it")
    parser.add_argument("-k", metavar="TESTS", help="only these tests, as in pytest, and no first run")
    return parser.parse_args()


def record_reach(kit, folder, runs):
    """For each run: how long it takes, and the tests that execute each statement. It must pass."""
    log = kit.folder / "reached.log"
    sources = {
        path: reach.logging_source(path.read_bytes(), path.relative_to(folder).as_posix(), log)
        for path in folder.rglob("*.py")
    }
    records = []
    with kit.replaced(sources):
        for options in runs:
            log.write_text("")
            run = kit.run(options, FIRST_RUN_LIMIT)
            if run.failure:
                sys.exit(f"{run.output}\nThe suite fails without any mutation: {run.failure}")
            records.append({"seconds": run.seconds, "tests": reach.tests_by_place(log, run.starts)})
    return records


def plan(mutant, folder, runs, records, quick):
    """The runs that could kill the mutant, cheapest first, each as options, a time limit and tests."""
    place = f"{mutant.path.relative_to(folder).as_posix()}:{mutant.line}"
    on_import = mutant.line not in reach.logged_lines(mutant.path.read_bytes())
    narrow, whole = [], []
    for options, record in zip(runs, records, strict=True):
        limit = 120 + 3 * record["seconds"]
        tests = record["tests"].get(place, [])
        is_common = len(tests) > len(set().union(*record["tests"].values())) / 2
        if tests and not is_common:
            narrow.append((options, limit, tests))
        if on_import or is_common or (tests and not quick):
            whole.append((options, limit, None))
    return narrow + whole


def killer(kit, mutant, trials):
    with kit.replaced({mutant.path: mutant.source(mutant.path.read_bytes())}):
        return next(filter(None, (kit.run(*trial).failure for trial in trials)), None)


def choose(arguments, folder):
    found = {mutant.id: mutant for mutant in mutants_in(folder)}
    if unknown := set(arguments.only or ()) - found.keys():
        sys.exit(f"No such mutant: {', '.join(sorted(unknown))}")
    print(f"{len(found)} possible mutants")
    if arguments.only:
        return [found[id] for id in arguments.only]
    return sample(found.values(), arguments.count, arguments.seed)


def load_records(arguments, kit, folder, runs):
    if arguments.reach and arguments.reach.exists():
        return json.loads(arguments.reach.read_text())
    records = record_reach(kit, folder, runs)
    if arguments.reach:
        arguments.reach.write_text(json.dumps(records))
    return records


def measure(arguments, kit):
    suite = SUITES[arguments.suite]
    folder = kit.package / suite.folder
    mutants = choose(arguments, folder)
    if arguments.list:
        print(*(f"{mutant.id} line {mutant.line}: {mutant.change}" for mutant in mutants), sep="\n")
        return 0
    reasons = yaml.safe_load((Path(__file__).parent / "survivors" / f"{arguments.suite}.yaml").read_bytes()) or {}
    records = None if arguments.k else load_records(arguments, kit, folder, suite.runs)
    survivors = []
    for mutant in mutants:
        if arguments.trust and mutant.id in reasons:
            trials, verdict = [], "not run"
        elif arguments.k:
            trials, verdict = [([*run, "-k", arguments.k], FIRST_RUN_LIMIT) for run in suite.runs], "SURVIVED"
        else:
            trials = plan(mutant, folder, suite.runs, records, arguments.quick)
            verdict = "SURVIVED" if trials else "SURVIVED, never executed"
        if test := killer(kit, mutant, trials):
            print(f"killed {mutant.id} by {test}", flush=True)
        else:
            survivors.append(mutant.id)
            print(f"{verdict} {mutant.id} line {mutant.line}: {mutant.change}")
            print(f"    {reasons.get(mutant.id, 'No reason is recorded.')}", flush=True)
    unexplained = [id for id in survivors if id not in reasons]
    print(f"{len(mutants) - len(survivors)} of {len(mutants)} killed; {len(unexplained)} survived without a reason")
    return 1 if unexplained else 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="mutation-") as scratch:
        sys.exit(measure(parse_arguments(), KitCopy(Path(scratch))))
