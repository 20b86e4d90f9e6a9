"""Sample params and events for each contract, and samples of what a Host must not send."""

import itertools
import math
import struct
import typing
from collections.abc import Sequence
from datetime import datetime, timezone
from typing import Any

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import WORK_TOPIC, ErrorCode
from seraph_conformance.amadeus_protocol.messages import WorkState, encode_pcm
from seraph_conformance.amadeus_protocol.package import Contribution, RunnerManifest
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.amadeus_runner.harness.wire_checks import STRAY_ID

Params = dict[str, Any]

SHORT, MEDIUM, LONG = 12, 80, 300
"""Lengths of text. LONG is for requests that are to be interrupted."""

_SENTENCES = {
    "en": "Hello there. The café by the station opens at nine, and the train leaves at ten. ",
    "de": "Guten Abend. Das Café am Bahnhof öffnet um neun, und der Zug fährt um zehn. ",
    "es": "Buenos días. El café de la estación abre a las nueve y el tren sale a las diez. ",
    "fr": "Bonne année. Le café de la gare ouvre à neuf heures et le train part à dix heures. ",
    "ja": "こんにちは、お元気ですか。駅の近くの喫茶店は九時に開き、電車は十時に出ます。",
    "ko": "안녕하세요 여러분. 역 근처 카페는 아홉 시에 열고 기차는 열 시에 떠납니다. ",
    "zh": "你好。今天的天气真不错。车站旁边的咖啡店九点开门。火车十点出发。",
}
FACTS = (
    "Remember that my favourite tea is jasmine from the harbour market.",
    "Remember that my sister Odile keeps three beehives near Lyon.",
    "Remember that I practise the cello every Thursday evening.",
    "Remember that my bicycle lock hangs behind the cellar door.",
    "Remember that I am allergic to walnuts and prefer almonds.",
    "Remember that our tortoise Basil hibernates from November.",
)
STORY = "Remember my voyage. " + "Afterwards everybody disembarked, congratulating themselves. " * 35
"""A turn that is longer than a context item may be, in few enough words to fit a large budget."""
QUESTIONS = (*FACTS, "Remember my tea note.", "Hello, what do you know about me?", "")

UNPARSABLE_LINES = {
    "plain text": b"not json",
    "unfinished JSON": b'{"jsonrpc":"2.0","method"',
    "bytes that are not UTF-8": b"{\xff\xfe",
}
NOT_REQUESTS = {
    "an empty array": b"[]",
    "a number": b"42",
    "null": b"null",
    "a request without `jsonrpc`": f'{{"id": "{STRAY_ID}-1", "method": "$/ping"}}'.encode(),
    "a JSON-RPC 1.0 request": f'{{"jsonrpc": "1.0", "id": "{STRAY_ID}-2", "method": "$/ping"}}'.encode(),
}
STRAY_RESPONSES = (
    Response(f"{STRAY_ID}-3", {}),
    Response(f"{STRAY_ID}-4", error={"code": ErrorCode.INTERNAL_ERROR, "message": "stray"}),
)

_TITLE_LENGTH = 200
_serial = itertools.count(1)


def primary_subtag(language: str) -> str:
    return language.partition("-")[0].lower()


def text(length: int, language: str = "en") -> str:
    sentences = _SENTENCES.get(primary_subtag(language), _SENTENCES["en"])
    return (sentences * (length // len(sentences) + 1))[:length].rstrip().ljust(length, ".")


def tone(seconds: float) -> bytes:
    """A loud 400 Hz tone at the rate that recognisers take."""
    period = constants.ASR_RATE // 400
    wave = struct.pack(f"<{period}h", *(round(12000 * math.sin(math.tau * step / period)) for step in range(period)))
    return wave * round(seconds * 400)


def without(params: Params, *names: str) -> Params:
    return {name: value for name, value in params.items() if name not in names}


def synthesis(backend: Contribution, length: int = SHORT, language: str | None = None) -> Params:
    language = language or backend["languages"][0]
    return {
        "contribution_id": backend["id"],
        "utterance_id": f"utterance-{next(_serial)}",
        "text": text(length, language),
        "language": language,
        "speed": 1.0,
    }


def transcription(pcm: bytes) -> Params:
    return {
        "segment_id": f"segment-{next(_serial)}",
        "mode": "final",
        "sample_rate": constants.ASR_RATE,
        "pcm_s16le": encode_pcm(pcm),
    }


def query(manifest: RunnerManifest, grants: Sequence[str], user_text: str | None = FACTS[0]) -> Params:
    """A query does not say which source it is for, so it keeps within the budget and deadline of every one."""
    sources = manifest.serving(constants.CONTEXT_CONTRACT)
    params = {
        "turn_id": f"turn-{next(_serial)}",
        "session_ref": "session-1",
        "language": "en",
        "budget_tokens": int(min(source["max_tokens"] for source in sources)),
        "deadline_ms": int(min(source["deadline_ms"] for source in sources)),
    }
    if user_text is not None and constants.USER_TEXT_GRANT in grants:
        params["user_text"] = user_text
    return params


def event(topic: str, words: str = "Water the tomatoes") -> Params:
    now = datetime.now(timezone.utc).isoformat(timespec="seconds")
    if topic == constants.WORK_TOPIC:
        ref, title = f"work-{next(_serial)}", words[:_TITLE_LENGTH]
        return {"work_item_ref": ref, "title": title, "state": "completed", "project_title": "Home", "updated_at": now}
    return {
        "session_ref": "session-1",
        "turn_id": f"turn-{next(_serial)}",
        "user_text": words,
        "assistant_text": f"Understood, entry {next(_serial)}.",
        "interrupted": False,
        "language": "en",
        "completed_at": now,
    }


def event_variants(topic: str) -> list[Params]:
    """Every valid kind of event on a topic."""
    if topic == WORK_TOPIC:
        states = [event(topic) | {"state": state} for state in typing.get_args(WorkState)]
        return [
            *states,
            without(event(topic), "project_title"),
            event(topic, text(200)),
        ]
    japanese = event(topic, text(40, "ja")) | {"language": "ja"}
    interrupted = event(topic) | {"interrupted": True, "assistant_text": ""}
    lengthy = event(topic, STORY) | {"assistant_text": STORY}
    return [event(topic), interrupted, japanese, lengthy]


def invalid_syntheses(valid: Params) -> dict[str, Params]:
    return {
        **{f"a request without `{name}`": without(valid, name) for name in ("text", "utterance_id", "language")},
        "empty text": valid | {"text": ""},
        "speed 0.25": valid | {"speed": 0.25},
        "speed 2.5": valid | {"speed": 2.5},
        "an `utterance_id` of 129 characters": valid | {"utterance_id": "u" * (constants.MAX_CORRELATION_ID + 1)},
        "an unknown `contribution_id`": valid | {"contribution_id": "no-such-backend"},
    }


def invalid_transcriptions(valid: Params) -> dict[str, Params]:
    return {
        "bad Base64": valid | {"pcm_s16le": "!!! not Base64 !!!"},
        "a sample rate of 8000": valid | {"sample_rate": 8000},
        "a sample rate of 44100": valid | {"sample_rate": 44100},
        "an unknown mode": valid | {"mode": "partial"},
    }
