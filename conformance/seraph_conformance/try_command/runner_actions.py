"""The actions that need the package's Runner."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
from pydantic import ValidationError

from seraph_conformance.amadeus_protocol import constants, messages
from seraph_conformance.amadeus_protocol.package import Contribution
from seraph_conformance.amadeus_runner.driver import Runner, RunnerError, RunnerNotStarted
from seraph_conformance.amadeus_runner.target.installation import RunnerInstallation
from seraph_conformance.amadeus_runner.target.resolve import RunnerTarget, target_of
from seraph_conformance.try_command import wav
from seraph_conformance.try_command.trial import Trial, TrialFailure


def speak(trial: Trial) -> None:
    arguments, target = trial.arguments, target_of(trial.config)
    voices = {each["id"]: each for each in _require(target, constants.TTS_CONTRACT, "voice that speaks")}
    if (voice := voices.get(arguments.voice or next(iter(voices)))) is None:
        raise pytest.UsageError(f"--voice takes one of: {', '.join(voices)}")
    if not 0 < len(arguments.text) <= constants.MAX_TEXT:
        raise pytest.UsageError(f"the text must have 1 to {constants.MAX_TEXT} characters")
    if not 0.5 <= arguments.speed <= 2:
        raise pytest.UsageError("--speed takes a number from 0.5 to 2")
    out = Path(arguments.out)
    if os.path.lexists(out) and not arguments.force:
        raise pytest.UsageError(f"{out} exists. Name another file, or pass --force to overwrite it")
    if out.is_dir() or not out.parent.is_dir():
        raise pytest.UsageError(f"--out takes a file in a folder that exists, and {out} is not one")
    language = arguments.language or voice["languages"][0]
    with _running(trial, target) as runner:
        speech = runner.synthesize(
            arguments.text, contribution_id=voice["id"], language=language, speed=arguments.speed
        )
        pcm = speech.pcm
    with out.open("wb" if arguments.force else "xb") as file:
        file.write(wav.as_wav(pcm, speech.sample_rate))
    trial.show(f"Wrote {out}: {len(pcm) / 2 / speech.sample_rate:.1f} s at {speech.sample_rate} Hz")


def transcribe(trial: Trial) -> None:
    target = target_of(trial.config)
    _require(target, constants.ASR_CONTRACT, "speech recognition")
    try:
        pcm = wav.read_segment(trial.arguments.file)
    except ValueError as error:
        raise pytest.UsageError(f"{trial.arguments.file} {error}") from None
    with _running(trial, target) as runner:
        text = runner.transcribe(pcm)
    trial.show("(no speech)" if text is None else text)


def remember(trial: Trial) -> None:
    target = target_of(trial.config)
    if not (target.manifest.has_memory and constants.TURN_TOPIC in target.manifest.topics):
        raise pytest.UsageError(
            f"this takes a context source of category `memory`, and an observer of `{constants.TURN_TOPIC}`"
        )
    with _running(trial, target) as runner:
        known = _memories(runner)
        turn = {"turn_id": str(uuid.uuid4()), "user_text": trial.arguments.text, "assistant_text": "Noted."}
        runner.deliver(constants.TURN_TOPIC, **turn)
        # An event has no answer, so a new memory is the only sign that it has been handled.
        deadline = time.perf_counter() + target.limits.work
        while not (learned := [text for _, text in _memories(runner) - known]):
            if "Traceback" in runner.stderr and time.perf_counter() + target.limits.moment < deadline:
                deadline = time.perf_counter() + target.limits.moment
            if time.perf_counter() > deadline:
                raise TrialFailure("The package was given the turn, but lists no new memory.")
            time.sleep(0.05)
    for text in sorted(learned):
        trial.show(f"Remembered: {text}")
    trial.show(f"Its data is kept in {runner.data}")


def query(trial: Trial) -> None:
    target = target_of(trial.config)
    _require(target, constants.CONTEXT_CONTRACT, "context source")
    with _running(trial, target) as runner:
        items = runner.query(trial.arguments.text)
    trial.show("\n".join(f"- {item.text}" for item in items) or "(no items)")
    if constants.USER_TEXT_GRANT not in target.manifest.capabilities:
        trial.show(f"The text was not sent, since the package does not request `{constants.USER_TEXT_GRANT}`.")


def _require(target: RunnerTarget, contract: str, what: str) -> list[Contribution]:
    if not (contributions := target.manifest.serving(contract)):
        raise pytest.UsageError(f"the package has no {what}: no contribution has the contract `{contract}`")
    return contributions


def _memories(runner: Runner) -> set[tuple[str, str]]:
    """The ref and the text of each, from every page."""
    found: set[tuple[str, str]] = set()
    params: dict[str, object] = {"limit": constants.MAX_PAGE}
    while True:
        page = messages.ListResult.model_validate(runner.call("memory.list", params))
        new = {(item.ref, item.text) for item in page.items} - found
        found |= new
        if not (new and page.next_cursor):
            return found
        params["cursor"] = page.next_cursor


@contextmanager
def _running(trial: Trial, target: RunnerTarget) -> Iterator[Runner]:
    """A started Runner. What it wrote to stderr is shown afterwards, since that is where a traceback is."""
    installation = RunnerInstallation(target, trial.workspace)
    made_up = [
        f"\nThe secret `{key}` had a made-up value. Give yours with --secret-env."
        for key in target.settings.required_made_up
    ]
    try:
        runner = Runner(installation, trial.evidence, trial.data_folder(target.package))
    except RunnerNotStarted as error:
        trial.show_log(error.stderr, unless_in=str(error))
        raise TrialFailure("".join([str(error), *made_up])) from None
    failure = ""
    try:
        yield runner
    except ValidationError as error:
        first = error.errors()[0]
        failure = f"The Runner's answer is malformed: {'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (RunnerError, AssertionError) as error:
        failure = "".join([str(error), *made_up])
    finally:
        runner.stop()
        trial.show_log(runner.stderr, unless_in=failure)
    if failure:
        raise TrialFailure(failure)
