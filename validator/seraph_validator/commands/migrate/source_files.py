"""The one way in which a source's files are read: never outside it, and within the limits."""

import posixpath
import re
from collections.abc import Callable

from seraph_validator.core import credentials, limits, wording
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.parsing.text import decode_for_display
from seraph_validator.dialects.migration import CannotMove, line_with_credential

_ASSIGNMENT = r"""(?m)^[ \t]*(?:export +)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"\n]*)|'([^'\n]*)|(\S*))"""
_KEY_FILE = r"(?i)(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)|\.netrc|\.npmrc|\.pypirc|\.pgpass)$|\.(?:key|p12|pfx|jks)$"
_MOST_BYTES = 32 * limits.MIB


class SourceFiles:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.known = credentials.Masker(())
        """The credentials found so far, which are recognised in any file."""
        self._bytes_left = _MOST_BYTES

    def read(self, name: str) -> bytes:
        """Raises `CannotMove`, as the other methods do."""
        if "\0" in name or posixpath.isabs(name) or self.folder.leads_outside(name):
            raise CannotMove("it lies outside the source, and links are not followed")
        if self.folder.size(name) > self._bytes_left:
            raise CannotMove(f"one migration reads at most {wording.size(_MOST_BYTES)}")
        try:
            content = self.folder.read(name)
        except ReadError as error:
            raise CannotMove(error.diagnostic.message) from None
        self._bytes_left -= len(content)
        return content

    def read_to_copy(self, name: str) -> bytes:
        if re.search(_KEY_FILE, name):
            raise CannotMove("a file of this name is meant for credentials")
        content = self.read(name)
        text = decode_for_display(name, content).content
        if "\0" not in text and (line := line_with_credential(text, self.known)):
            raise CannotMove(f"line {line} holds what looks like a credential")
        return content

    def reader_in(self, folder: str) -> Callable[[str], bytes]:
        return lambda name: self.read_to_copy(posixpath.normpath(posixpath.join(folder, name)))

    def variables(self, name: str) -> dict[str, str]:
        """Those of a `.env` file."""
        text = decode_for_display(name, self.read(name)).content
        return {variable: "".join(value) for variable, *value in re.findall(_ASSIGNMENT, text)}
