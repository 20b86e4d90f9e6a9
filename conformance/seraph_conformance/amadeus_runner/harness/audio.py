"""Tells whether bytes are the audio that they claim to be: mono, signed 16-bit little-endian samples.

Any sound is legal, a tone included. So bytes are refused only if they are silent, or plainly in another format.
"""

import math
import operator
import re
import statistics
import struct
from collections.abc import Sequence

_HEADERS = {
    "WAV": rb"RIFF....WAVE",
    "AIFF": rb"FORM....AIF[FC]",
    "Ogg": rb"OggS\x00[\x00-\x07]",
    "FLAC": rb"fLaC[\x00\x80]",
    "MP3": rb"ID3[\x02-\x04]\x00",
    "MP4": rb"\x00\x00\x00.ftyp",
    "WebM": rb"\x1aE\xdf\xa3.{1,40}webm",
}
_INAUDIBLE = 16  # of 32768: 66 dB below full scale
_UNSIGNED_SILENCE = 32600  # the middle of 8 or 16 unsigned bits reads as more than this
_WINDOW_BYTES = 48_000
_FEWEST_SAMPLES = 400
_FEWEST_LETTERS = 12


def file_format(pcm: bytes) -> str | None:
    """The kind of audio file whose header begins these bytes."""
    return next((name for name, header in _HEADERS.items() if re.match(header, pcm, re.DOTALL)), None)


def why_not_sound(pcm: bytes) -> str | None:
    """The rest of a sentence that begins "The audio", or None if it may be sound."""
    levels = set(_unpack(pcm, "<h"))
    if max(map(abs, levels), default=0) < _INAUDIBLE:
        return "is silent. If the samples were floats from -1 to 1, multiply them by 32767"
    if max(levels) - min(levels) < _INAUDIBLE and min(map(abs, levels)) > _UNSIGNED_SILENCE:
        return "is silent: its samples stay at an extreme, as unsigned silence does"
    start = (len(pcm) - len(pcm.lstrip(b"\0"))) // 4 * 4
    window = pcm[start : start + _WINDOW_BYTES]
    if re.fullmatch(rb"[ -~\s]+", window) and len(set(window)) > _FEWEST_LETTERS:
        return "is text, such as a service's error or Base64 that was not decoded"
    samples = _unpack(window, "<h")
    if len(samples) < _FEWEST_SAMPLES:
        return None
    if _are_floats(_unpack(window, "<f")):
        return "holds 32-bit floats. Multiply them by 32767, and pack them as 16-bit integers"
    if _roughness(samples) > 0.8 and 0 < 2.5 * _roughness(_unpack(window, ">h")) < _roughness(samples):
        return "is noise, but is smooth with its bytes swapped. Pack the samples as little-endian"
    if _are_unsigned(samples):
        return "jumps between the extremes and never comes near zero, as unsigned samples do"
    if _is_loud_noise(samples[::2]):  # every other one, for the low halves of wider samples
        return "holds noise at full volume, as compressed audio and wider samples do. Convert it to 16-bit samples"
    return None


def _unpack(pcm: bytes, code: str) -> Sequence[float]:
    return struct.unpack_from(f"{code[0]}{len(pcm) // struct.calcsize(code)}{code[1]}", pcm)


def _are_floats(values: Sequence[float]) -> bool:
    """Read as floats, the small negative samples of real 16-bit audio are huge, or no numbers at all."""
    return all(abs(value) < 2 for value in values) and min(values) < -0.001 and max(values) > 0.001


def _roughness(samples: Sequence[float]) -> float:
    """How far near samples lie apart, against how far they lie from the mean: 1.3 for noise, far less for speech."""
    mean = statistics.fmean(samples)
    spread = statistics.fmean(abs(sample - mean) for sample in samples)
    step = min(statistics.fmean(map(abs, map(operator.sub, samples, samples[lag:]))) for lag in (1, 2))
    return step / spread if spread else 0


def _are_unsigned(samples: Sequence[float]) -> bool:
    # A square wave never comes near zero either, but it has few levels.
    levels = set(samples[:_FEWEST_SAMPLES])
    return min(map(abs, samples)) > 8192 and min(samples) < -31000 and max(samples) > 31000 and len(levels) > 12


def _is_loud_noise(samples: Sequence[float]) -> bool:
    """A tone of any pitch resembles itself one or two samples later."""
    power, *likeness = (statistics.fmean(map(operator.mul, samples, samples[lag:])) for lag in (0, 1, 2))
    return math.sqrt(power) > 0.45 * 32768 and all(abs(each) < 0.2 * power for each in likeness)
