"""WAV files, to and from the protocol's audio: mono, signed 16-bit little-endian samples."""

import io
import struct
import wave

from seraph_conformance.amadeus_protocol.constants import ASR_RATE, MAX_SEGMENT_BYTES

_MOST_SECONDS = MAX_SEGMENT_BYTES // 2 // ASR_RATE
_CONVERT = "Convert it, for instance with: ffmpeg -i FILE -ac 1 -ar 16000 -c:a pcm_s16le NEW.wav"


def as_wav(pcm: bytes, sample_rate: int) -> bytes:
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, sample_rate, 0, "NONE", ""))
        file.writeframes(pcm)
    return content.getvalue()


def read_segment(path: str) -> bytes:
    """A 16-bit file of any rate and channels, as a recogniser takes it. ValueError completes "The file ..."."""
    try:
        with wave.open(path) as file:
            channels, width, rate = file.getparams()[:3]
            # A header that was written to a pipe claims any length, so the frames are counted.
            frames = file.readframes(min(file.getnframes(), _MOST_SECONDS * rate + 1))
    except (wave.Error, EOFError, RuntimeError):
        raise ValueError(f"is not a WAV file of plain samples. {_CONVERT}") from None
    if width != 2 or rate < 1000:
        raise ValueError(f"has {8 * width}-bit samples at {rate} Hz. {_CONVERT}")
    count = len(frames) // (2 * channels)
    if count > _MOST_SECONDS * rate:
        raise ValueError(f"is longer than the {_MOST_SECONDS} s that the protocol allows")
    if count * ASR_RATE < rate:
        raise ValueError("holds no audio")
    samples = struct.unpack_from(f"<{count * channels}h", frames)
    mono = []
    for index in range(count * ASR_RATE // rate):
        # Each new sample is the mean of the frames that it spans, over all channels.
        first = index * rate // ASR_RATE
        span = samples[first * channels : max((index + 1) * rate // ASR_RATE, first + 1) * channels]
        mono.append(sum(span) // len(span))
    return struct.pack(f"<{len(mono)}h", *mono)
