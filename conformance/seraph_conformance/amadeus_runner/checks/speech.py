"""What a voice makes of real text, and whether its audio is sound."""

from seraph_conformance.amadeus_protocol.constants import MAX_TEXT, TTS_CONTRACT, ErrorCode
from seraph_conformance.amadeus_runner.checks import KIT
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import assert_all_served, let_slot_free
from seraph_conformance.amadeus_runner.harness.audio import why_not_sound
from seraph_conformance.amadeus_runner.harness.experiments import speak_longest_text
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by
from seraph_conformance.amadeus_runner.harness.providers import Provider, audio_of, require_working
from seraph_conformance.amadeus_runner.harness.session import RunnerSession, describe_response
from seraph_conformance.core import Group, skip

speech = Group("speech synthesis")

_GROWTH = 1.3


def _ordinary_requests(provider: Provider) -> dict[str, samples.Params]:
    backend = provider.contribution
    cases = {f"a request in `{each}`": samples.synthesis(backend, language=each) for each in backend["languages"][1:]}
    for what, text in samples.AWKWARD_TEXTS.items():
        params = samples.synthesis(backend)
        cases[f"text with {what}"] = params | {"text": f"{text} {params['text']}"}
    for speed in (0.5, 1.15, 2):
        cases[f"speed {speed}"] = samples.synthesis(backend) | {"speed": speed}
    cases["a request without `speed`"] = samples.without(samples.synthesis(backend), "speed")
    cases["a text of 2 characters"] = samples.synthesis(backend, 2)
    cases["an opaque `utterance_id`"] = samples.synthesis(backend) | {"utterance_id": "turn:7/part 2"}
    return cases


@speech.should(
    "TTS-22", "Ordinary text is spoken, with its quotes, signs and emoji, at any speed and in each language.", basis=KIT
)
def test_ordinary_text(runner_pool: RunnerPool) -> None:
    for provider in require_working(runner_pool, TTS_CONTRACT):
        assert_all_served(runner_pool.serving(), provider, _ordinary_requests(provider))
        if runner_pool.target.allows_long_requests(provider.contribution):
            with judged_by("TTS-08", "a long text is not answered"):
                _, response = speak_longest_text(runner_pool, provider)
            if response is not None and response.code == ErrorCode.CONTRIBUTION_ERROR:
                problem = f"fails for {MAX_TEXT} characters: {describe_response(response)}"
                raise AssertionError(f"{provider.name} {problem}.{runner_pool.serving().cause()}")


def _audio(session: RunnerSession, provider: Provider, params: samples.Params) -> bytes:
    pcm = audio_of(provider.complete(session, params))
    let_slot_free(session)
    return pcm or skip("a sentence gave no audio: see TTS-22")


@speech.should("TTS-23", "The audio is sound as signed 16-bit samples: not silence, and no other format.", basis=KIT)
def test_audio_is_sound(runner_pool: RunnerPool) -> None:
    for provider in require_working(runner_pool, TTS_CONTRACT):
        for language in provider.contribution["languages"]:
            params = samples.synthesis(provider.contribution, samples.MEDIUM // 2, language)
            pcm = _audio(runner_pool.serving(), provider, params)
            if "TTS-04" in runner_pool.violations.first:
                skip("the chunks do not hold bare samples: see TTS-04")
            problem = why_not_sound(pcm)
            assert not problem, f"The audio of {provider.name} in `{language}` {problem}."


@speech.should("TTS-24", "An utterance holds no audio that is left from earlier ones.", basis=KIT)
def test_nothing_is_left_over(runner_pool: RunnerPool) -> None:
    providers, session = require_working(runner_pool, TTS_CONTRACT), runner_pool.started()
    for provider in providers:
        first, second, third = (len(_audio(session, provider, provider.params(session))) for _ in range(3))
        assert not (second > first * _GROWTH and third > second * _GROWTH), (
            f"{provider.name} gave {first:,}, then {second:,}, then {third:,} bytes for the same text."
        )
