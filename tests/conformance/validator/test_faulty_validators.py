"""Each requirement catches a validator that breaks it. The validator is this kit's, run in this process for speed."""

import dataclasses
import sys

import pytest

from seraph_conformance.validator import vector_files
from seraph_conformance.validator.answers import Answer
from seraph_conformance.validator.checks.common import controls, vectors_of
from seraph_conformance.validator.driver import ValidatorDriver
from seraph_conformance.validator.suite import AMADEUS_VALIDATOR, SERAPH_VALIDATOR
from seraph_validator import reporters, validate
from tests.conformance.faults import Fault, Patch, applied, assert_caught, assert_every_requirement_has_a_fault, instead

SUITES = {"seraph": SERAPH_VALIDATOR, "amadeus": AMADEUS_VALIDATOR}
RELEASES = {"seraph": vector_files.seraph_releases(), "amadeus": [vector_files.DEFAULT_SERAPH_RELEASE]}
PROGRAM = f'"{sys.executable}"'
OPTIONS = (
    f"--validator-command={PROGRAM} reference {{dialect}}",
    f"--validator-strict-command={PROGRAM} runtime {{dialect}}",
    "--validator-jobs=1",
)
ACCEPTS = {"status": 0, "has_refusal_status": False}
REFUSES = {"status": 1, "has_refusal_status": True}
CRASHES = {"stdout": "", "stderr": "Traceback (most recent call last):\n"}


@pytest.fixture(autouse=True)
def sound_validator():
    def run(driver, command, scratch):
        _, profile, dialect, path = command
        report = validate(path, profile, dialect=dialect)
        refuses = not report.ok or any(finding.severity == "warning" for finding in report.findings)
        return Answer(command, int(refuses), reporters.render(report, dialect), "", 0, refuses)

    with instead(ValidatorDriver, "run", run).applied():
        yield


def answers(vector, **changes):
    def wrapper(original, driver, command, each):
        answer = original(driver, command, each)
        return dataclasses.replace(answer, **changes) if each is vector else answer

    return [Patch(ValidatorDriver, "_validate", wrapper)]


def faults_of(dialect, release):
    """The control's fault, and then the others, which can all be present at once."""
    control, *others = SUITES[dialect].requirements()
    yield Fault(control.id, "accepts-all", "but it accepted it", answers(controls(dialect)[1], **ACCEPTS))
    unused = set(vector_files.load_vectors(dialect)) - set(controls(dialect))
    for index, requirement in enumerate(others):
        vectors = [each for each in vectors_of(requirement, release) if each in unused]
        if not vectors:
            continue
        vector = min(vectors, key=lambda each: (each.crash, each.valid == index % 2))  # Both ways, by turns.
        unused -= {vector}
        if requirement.group == "codes":
            reason, change = "but it printed no such report", {"stdout": ""}
        elif vector.crash:
            reason, change = "but it crashed with a stack trace", CRASHES
        elif vector.valid and not vector.optional:
            reason, change = f"accept `{vector.name}`, but it refused it", REFUSES
        else:
            reason, change = "but it accepted it", ACCEPTS
        yield Fault(requirement.id, vector.name, reason, answers(vector, **change))


def test_a_sound_validator_meets_everything(run_conformance):
    run = run_conformance(*OPTIONS, "--conformance-strict")
    assert (run.status, run.report["conformant"], run.report["complete"]) == (0, True, True), run.output


@pytest.mark.parametrize("dialect", SUITES)
def test_every_requirement_has_a_fault(dialect):
    faults = {fault.requirement: fault for release in RELEASES[dialect] for fault in faults_of(dialect, release)}
    assert_every_requirement_has_a_fault(SUITES[dialect], list(faults.values()))


@pytest.mark.parametrize(("dialect", "release"), [(name, each) for name in SUITES for each in RELEASES[name]])
def test_each_requirement_catches_its_fault(run_conformance, dialect, release):
    control, *others = faults_of(dialect, release)
    chosen = (f"--validator-dialect={dialect}", f"--validator-seraph-release={release}")
    for group in ([control], others):
        with applied(patch for fault in group for patch in fault.patches):
            run = run_conformance(*OPTIONS, *chosen, "--conformance-strict")
        for fault in group:
            assert_caught(fault, run)
        assert run.ids("failed") == sorted(fault.requirement for fault in group)


@pytest.mark.parametrize(
    ("report", "reason"),
    [
        ("p: invalid\n  schema /: x\n  S9.other /a b: x\n", "but its report has `S9.other` and `schema`"),
        ("p: invalid\n", "but its report has no code"),
        ("p: ok\n  schema /: x\n", "says that it is ok"),
    ],
)
def test_codes_must_be_the_recorded_ones(run_conformance, few_vectors, report, reason):
    vector = [each for each in few_vectors["amadeus"] if each.codes == {"schema"}][-1]
    with applied(answers(vector, stdout=report)):
        run = run_conformance(*OPTIONS, "--validator-dialect=amadeus", "-k", f"AVEC-30 and {vector.name}")
    assert reason in run.requirements["AVEC-30"]["reason"]


def test_a_release_gets_only_its_own_vectors_and_requirements(run_conformance, few_vectors, monkeypatch):
    later = dataclasses.replace(controls("seraph")[0], name="later", subject="skills", seraph_releases=("2027.1.1",))
    monkeypatch.setitem(few_vectors, "seraph", (*few_vectors["seraph"], later))
    run = run_conformance(*OPTIONS, "--validator-dialect=seraph", "--validator-seraph-release=2027.1.1")
    assert (run.status, list(run.requirements)) == (0, ["SVEC-01", "SVEC-06"])
    assert [check["node_id"].rpartition("[")[2] for check in run.requirements["SVEC-06"]["checks"]] == ["later]"]
