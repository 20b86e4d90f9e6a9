"""A streaming voice that speaks each word as a beep. It runs on the Amadeus SDK and on the reference Runner alike."""

import math
import struct
from collections.abc import Iterator

from amadeus_extension import AudioChunk, Extension, RequestContext, TTSRequest

SAMPLE_RATE = 16000
SECONDS_PER_CHARACTER = 0.03
PAUSE = bytes(2 * SAMPLE_RATE // 25)

extension = Extension()


def beep(pitch: int, seconds: float) -> bytes:
    """A whole number of waves, so that the beep ends without a click."""
    period = round(SAMPLE_RATE / pitch)
    wave = struct.pack(f"<{period}h", *(round(8000 * math.sin(math.tau * step / period)) for step in range(period)))
    return wave * math.ceil(seconds * pitch)


@extension.tts("beep")
def synthesize(request: TTSRequest, context: RequestContext) -> Iterator[AudioChunk]:
    for word in request.text.split():
        context.check_cancelled()
        seconds = min(len(word), 20) * SECONDS_PER_CHARACTER / request.speed
        yield AudioChunk(SAMPLE_RATE, beep(context.config["pitch"], seconds) + PAUSE)
