"""The fingerprint by which GitHub code scanning follows an alert from commit to commit.

It must equal the one that `upload-sarif` computes, or that action warns, and alerts that were dismissed come back.
"""

import os
import re
from array import array
from collections import Counter
from operator import mul

from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder

_WINDOW = 100
_BASE = 37
_POWERS = [pow(_BASE, exponent, 2**64) for exponent in reversed(range(_WINDOW))]
_END_OF_FILE = "\uffff"


def line_hashes(file: str, last_line: int) -> list[str]:
    """For each line up to one, a hash of the 100 UTF-16 units from its start, blanks aside, and a count of repeats."""
    folder, name = os.path.split(os.path.abspath(file))
    try:
        content = Folder(folder).read(name).decode(errors="replace")
    except ReadError:
        return []
    content = re.sub("\r\n?", "\n", content).replace(" ", "").replace("\t", "") + _END_OF_FILE
    units = array("H", (content + "\0" * _WINDOW).encode("utf-16")[2:])
    starts = [0, *(index + 1 for index, unit in enumerate(units) if unit == ord("\n"))]
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts[:last_line]:
        value = sum(map(mul, units[start : start + _WINDOW], _POWERS)) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
