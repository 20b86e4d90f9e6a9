"""Commands that the user gives in an option. No shell runs them."""

from __future__ import annotations

import os
import shlex


def split_command(text: str) -> list[str]:
    """Split as this system's shell would. Raises `ValueError` for an unclosed quote."""
    if os.name == "nt":
        # Backslashes are path separators there, and in that mode `shlex` leaves the quotes on.
        return [word.strip('"') for word in shlex.split(text, posix=False)]
    return shlex.split(text)
