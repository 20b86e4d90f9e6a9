"""Sample params and events for each contract, and samples of what a Host must not send."""

import itertools
import math
import random
import struct
import typing
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone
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
AWKWARD_FACTS = (
    "Remember that my neighbour's dog doesn't like the postman.",
    'Remember that I named my boat "Second Wind" (50% of it is mine).',
    "Remember that Zoë's crème brûlée needs a jalapeño.",
)
AWKWARD_TEXTS = {
    "apostrophes and quotes": """It's O'Brien's "big day", isn\u2019t it""",
    "digits and signs": "Pay $1,234.50 (15% off) by 3:45 on 12/31; call +1-555-0100 #2",
    "characters that mean something in markup, patterns and paths": r"R&D: is a < b? C++ [draft {x} *.txt C:\Users\1",
    "several lines, a tab and double spaces": "First line.\n\nSecond  line:\tdone.\r\n",
    "accents, other scripts and emoji": "Zoë\u00a0— naïve… Привет 東京 👍🏽",
    "a leading dash, and a long address": "-5 degrees, NOT warm, see https://example.org/" + "forecast" * 8 + "?a=1",
}
"""What people and assistants really write, and what breaks code that pastes text into SQL, XML or a command."""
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
_EVENT_FIELDS = {
    WORK_TOPIC: ("work_item_ref", "updated_at", "project_title"),
    constants.TURN_TOPIC: ("turn_id", "completed_at", "assistant_text"),
}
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


def awkward_audio() -> dict[str, bytes]:
    """Segments as a microphone gives them."""
    noise = random.Random(0)
    return {
        "100 ms of audio": tone(0.1),
        "audio that is no whole number of frames": tone(1)[: 2 * 12_347],
        "audio that is clipped at both extremes": struct.pack("<40h", *[32767] * 20, *[-32768] * 20) * 200,
        "faint noise": struct.pack("<8000h", *(noise.randint(-40, 40) for _ in range(8000))),
        "sound between two silences": bytes(16_000) + tone(0.5) + bytes(16_000),
    }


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
    now = datetime.now(timezone.utc)
    times = (
        now.strftime("%Y-%m-%dT%H:%M:%SZ"),
        now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        now.astimezone(timezone(timedelta(hours=9))).isoformat(),
    )
    ref, time, other = _EVENT_FIELDS[topic]
    varied = [event(topic, words) | {other: words} for words in AWKWARD_TEXTS.values()]
    varied += [event(topic) | {time: each} for each in times]
    varied.append(event(topic) | {ref: f"local:Inbox/{next(_serial)}=="})  # a ref is opaque
    if topic == WORK_TOPIC:
        states = typing.get_args(WorkState)
        one_item = event(topic)
        return [
            *(event(topic) | {"state": state} for state in states),
            *(
                one_item | {"state": state}
                for state in ("queued", "running", "needs_attention", "running", "completed")
            ),
            *(without(event(topic), "project_title") | {"state": state} for state in states),
            *varied,
            *(event(topic, " ".join(AWKWARD_TEXTS.values())[:_TITLE_LENGTH]) | {"state": state} for state in states),
            event(topic, text(_TITLE_LENGTH)),
        ]
    japanese = event(topic, text(40, "ja")) | {"language": "ja"}
    interrupted = event(topic) | {"interrupted": True, "assistant_text": ""}
    lengthy = event(topic, STORY) | {"assistant_text": STORY}
    elsewhere = event(topic, "Ok") | {"language": "pt-BR", "session_ref": "session-2"}
    return [event(topic), interrupted, japanese, lengthy, elsewhere, event(topic, ""), *varied]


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
