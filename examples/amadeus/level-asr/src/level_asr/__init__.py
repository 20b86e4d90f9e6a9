"""A recogniser that reports how loud a segment is. A real one would hand the same samples to its model."""

import math
import struct

from amadeus_extension import ASRRequest, Extension, RequestContext

FULL_SCALE = 32768
SILENCE = 0.01

extension = Extension()


@extension.asr("level")
def transcribe(request: ASRRequest, context: RequestContext) -> str | None:
    peak = 0.0
    second = 2 * request.sample_rate
    for start in range(0, len(request.pcm_s16le), second):
        context.check_cancelled()
        block = request.pcm_s16le[start : start + second]
        peak = max(peak, max(map(abs, struct.unpack(f"<{len(block) // 2}h", block))) / FULL_SCALE)
    if peak < SILENCE:
        return None
    if context.config["unit"] == "decibels":
        return f"A sound at {20 * math.log10(peak):.0f} decibels."
    return f"A sound at {100 * peak:.0f} percent."
