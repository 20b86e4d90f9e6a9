"""The checks of a validator. Each requirement picks some vectors, and gets one test for each of them."""

from collections.abc import Callable
from dataclasses import dataclass

import pytest

from seraph_conformance.core import Exchange, Group, Requirement, skip
from seraph_conformance.core.command_lines import join_command
from seraph_conformance.core.evidence import evidence_of
from seraph_conformance.core.requirements import requirement_of
from seraph_conformance.validator.answers import Answer
from seraph_conformance.validator.driver import Command, ValidatorDriver
from seraph_conformance.validator.options import options_of
from seraph_conformance.validator.vector_files import DIALECTS, Vector, load_vectors
from seraph_validator.core.wording import series

Test = Callable[..., None]

# For each dialect: its smallest sound package, and the same without an id.
_CONTROLS = {"seraph": ("manifest-minimal", "manifest-id-missing"), "amadeus": ("minimal-skill", "missing-id")}
_STARTED = pytest.StashKey[set[object]]()


def controls(dialect: str) -> tuple[Vector, Vector]:
    by_name = {vector.name: vector for vector in load_vectors(dialect)}
    sound, broken = _CONTROLS[dialect]
    return by_name[sound], by_name[broken]


@dataclass(frozen=True)
class _Selection:
    dialect: str
    wanted: Callable[[Vector], bool]


_SELECTIONS: dict[str, _Selection] = {}


def vectors_of(requirement: Requirement, seraph_release: str) -> list[Vector]:
    selection = _SELECTIONS[requirement.id]
    return [
        each for each in load_vectors(selection.dialect) if each.holds_for(seraph_release) and selection.wanted(each)
    ]


def has_vectors(config: pytest.Config, requirement: Requirement) -> bool:
    return requirement.id not in _SELECTIONS or bool(vectors_of(requirement, options_of(config).seraph_release))


def parametrize_by_vector(metafunc: pytest.Metafunc) -> None:
    requirement = requirement_of(metafunc.function)
    if requirement and requirement.id in _SELECTIONS:
        vectors = vectors_of(requirement, options_of(metafunc.config).seraph_release)
        metafunc.parametrize("vector", vectors, ids=[vector.name for vector in vectors])


class Trial:
    """One test's use of the validator, with what it was given and what it said kept as evidence."""

    def __init__(self, request: pytest.FixtureRequest, dialect: str, *, strict: bool = False) -> None:
        self._request = request
        self._dialect = dialect
        self._driver: ValidatorDriver = request.getfixturevalue("_validator_driver")
        self._options = self._driver.options
        self._command: Command = self._options.strict_command if strict else self._options.command

    def answer(self, vector: Vector) -> Answer:
        answer = self._driver.answer(self._command, vector)
        evidence = evidence_of(self._request.node)
        for name, content in vector.files.items():
            evidence.add(Exchange(f"{vector.name}: file {name}", sent=content))
        for name, target in vector.symlinks.items():
            evidence.add(Exchange(f"{vector.name}: link {name} -> {target}"))
        status = "no exit status" if answer.status is None else f"exit status {answer.status}"
        output = "\n".join(filter(None, (answer.stdout, answer.stderr)))
        evidence.add(Exchange(f"Run: {status}", join_command(answer.command), output, answer.seconds))
        return answer

    def expect(self, vector: Vector, *, accepted: bool, why: str = "") -> None:
        answer = self.answer(vector)
        if not (answer.accepted if accepted else answer.refused):
            verdict = "accept" if accepted else "refuse"
            raise AssertionError(f"Expected it to {verdict} `{vector.name}`{why}, but it {answer.summary}.")

    def skip_if_for_another_dialect(self) -> None:
        if self._options.named_dialects or self._accepts_control(self._dialect):
            return
        if other := next(filter(self._accepts_control, DIALECTS), None):
            skip(f"it accepts only {other.title()} packages; name its dialects with --validator-dialect={other}")

    def require_controls(self, control_id: str) -> None:
        """A refusal proves nothing of a command that refuses everything, nor an acceptance of one that never does."""
        self.skip_if_for_another_dialect()
        broken = controls(self._dialect)[1]
        if not (self._accepts_control(self._dialect) and self._driver.answer(self._command, broken).refused):
            culprit = (
                f"see {control_id}" if self._command == self._options.command else "check --validator-strict-command"
            )
            skip(f"it does not tell a sound package from a broken one: {culprit}")

    def _accepts_control(self, dialect: str) -> bool:
        return self._driver.answer(self._command, controls(dialect)[0]).accepted

    def prints_codes(self) -> bool:
        report = self._driver.answer(self._command, controls(self._dialect)[1]).report(self._dialect)
        return bool(report and report.codes)

    def work_ahead(self) -> None:
        """Start on the selected vectors of this test's requirement. Under xdist they are other workers' too."""
        request = self._request
        started = request.config.stash.setdefault(_STARTED, set())
        if request.function in started or hasattr(request.config, "workerinput"):
            return
        started.add(request.function)
        tests = [item for item in request.session.items if isinstance(item, pytest.Function)]
        vectors = [test.callspec.params["vector"] for test in tests if test.function is request.function]
        self._driver.start(self._command, [vector for vector in vectors if isinstance(vector, Vector)])


class Checks:
    """Declares the requirements for one dialect. Each method returns the test, for a check module to name."""

    def __init__(self, dialect: str, control_id: str, basis: str) -> None:
        self._dialect = dialect
        self._control_id = control_id
        self._basis = basis

    def control(self, group: Group) -> Test:
        text = "The smallest sound package is accepted, and the same package without its id is refused."

        @group.must(self._control_id, text, basis=self._basis)
        def test(request: pytest.FixtureRequest) -> None:
            trial = Trial(request, self._dialect)
            trial.skip_if_for_another_dialect()
            for vector in controls(self._dialect):
                trial.expect(vector, accepted=vector.valid)

        return test

    def verdicts(self, group: Group, id: str, subject: str, about: str) -> Test:
        """For the vectors in every file named `subject`.json."""
        self._select(id, lambda vector: vector.subject == subject and not vector.optional)

        @group.must(id, f"It gives the recorded verdicts on {about}.", basis=f"{self._basis}: {subject}.json")
        def test(request: pytest.FixtureRequest, vector: Vector) -> None:
            trial = self._trial(request)
            trial.work_ahead()
            if not vector.crash:
                trial.expect(vector, accepted=vector.valid, why=f" ({_listed(vector.codes)})" if vector.codes else "")
            # The format's own validator crashes here, so a clean refusal is only a SHOULD.
            elif (answer := trial.answer(vector)).accepted or answer.status is None:
                raise AssertionError(f"Expected it to refuse `{vector.name}`, but it {answer.summary}.")

        return test

    def codes(self, group: Group, id: str, shape: str) -> Test:
        self._select(id, lambda vector: bool(vector.codes))

        @group.must(id, f"If it prints {shape}, that holds the recorded codes and no others.", basis=self._basis)
        def test(request: pytest.FixtureRequest, vector: Vector) -> None:
            trial = self._trial(request)
            if not trial.prints_codes():
                skip(f"it is judged by its exit status alone, since it does not print {shape}")
            trial.work_ahead()
            answer = trial.answer(vector)
            report = answer.report(self._dialect)
            expected = f"Expected {_listed(vector.codes)} for `{vector.name}`"
            if report is None:
                raise AssertionError(f"{expected}, but it printed no such report, and {answer.summary}.")
            if report.codes != vector.codes:
                raise AssertionError(f"{expected}, but its report has {_listed(report.codes)}.")
            if report.ok:
                raise AssertionError(f"{expected} to fail the package, but its report says that it is ok.")

        return test

    def clean_refusals(self, group: Group, id: str) -> Test:
        self._select(id, lambda vector: vector.crash)

        @group.should(id, "It cleanly refuses what makes the format's own validator crash.", basis=self._basis)
        def test(request: pytest.FixtureRequest, vector: Vector) -> None:
            trial = self._trial(request)
            trial.work_ahead()
            trial.expect(vector, accepted=False)

        return test

    def missed_faults(self, group: Group, id: str) -> Test:
        self._select(id, lambda vector: vector.optional and not vector.comment.startswith("ambiguous:"))
        text = "In its most thorough mode, it refuses the broken packages that the format's own validator accepts."

        @group.should(id, text, basis="The optional vectors, whose reasons are model-labelled")
        def test(request: pytest.FixtureRequest, vector: Vector) -> None:
            trial = self._trial(request, strict=True)
            trial.work_ahead()
            trial.expect(vector, accepted=False, why=f" ({vector.comment.rstrip('.')})")

        return test

    def _select(self, id: str, wanted: Callable[[Vector], bool]) -> None:
        _SELECTIONS[id] = _Selection(self._dialect, wanted)

    def _trial(self, request: pytest.FixtureRequest, *, strict: bool = False) -> Trial:
        trial = Trial(request, self._dialect, strict=strict)
        trial.require_controls(self._control_id)
        return trial


def _listed(codes: frozenset[str]) -> str:
    return series(sorted(codes), "and") or "no code"
