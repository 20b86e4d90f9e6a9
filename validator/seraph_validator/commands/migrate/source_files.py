"""The one way in which a source's files are read: never outside it, and within the limits."""

import posixpath
import re
from collections.abc import Callable, Iterator

from seraph_validator.core import credentials, limits, wording
from seraph_validator.core.credentials.issuers import has_issuer_prefix
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Folder
from seraph_validator.core.parsing.text import decode_for_display
from seraph_validator.dialects.migration import CannotMove, Remark, count_migrated, likely

_ASSIGNMENT = r"""(?m)^[ \t]*(?:export +)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"([^"\n]*)|'([^'\n]*)|(\S*))"""
_KEY_FILE = (
    r"(?i)(?:^|/)(?:id_(?:rsa|dsa|ecdsa|ed25519)|\.(?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials)"
    r"|\.?(?:credentials|secrets?|token|client_secret[^/]*|cookies)(?:\.(?:json|ya?ml|toml|ini|txt|pickle))?)$"
    r"|\.(?:key|p12|pfx|jks)$"
)
_LABEL = r"""(?:[=:]\s*(?:\*\* )?["'`]?(?:\w+ )?|Bearer +|--[\w-]+ +["']?)$"""


class SourceFiles:
    def __init__(self, folder: Folder, meter: limits.Meter) -> None:
        self.meter = meter
        self.folder = folder
        self.known = credentials.Masker(())
        """The credentials found so far, which are recognised in any file."""
        self.doubts: list[Remark] = []
        """Lines of the copied files that only their author can judge."""
        self._bytes_left = limits.MIGRATED_BYTES

    def read(self, name: str) -> bytes:
        """Raises `CannotMove`, as the other methods do."""
        if "\0" in name or posixpath.isabs(name) or self.folder.leads_outside(name):
            raise CannotMove("it lies outside the source, and links are not followed")
        if self.folder.size(name) > self._bytes_left:
            raise CannotMove(f"one migration reads at most {wording.size(limits.MIGRATED_BYTES)}")
        try:
            content = self.folder.read(name)
        except ReadError as error:
            raise CannotMove(error.diagnostic.message) from None
        self._bytes_left -= len(content)
        count_migrated(self.meter, name, content)
        return content

    def read_to_copy(self, name: str) -> bytes:
        if re.search(_KEY_FILE, name):
            raise CannotMove("a file of this name is meant for credentials")
        content = self.read(name)
        text = decode_for_display(name, content)
        # Any binary file has parts that look random, so only a credential that is known counts there.
        if "\0" in text.content:
            if any(self.known.spans(text.content)):
                raise CannotMove("it holds a credential that another file of the source has too")
            return content
        found = likely(credentials.in_text(text.content))
        if starts := [*_starts_of_clear(text.content, found), *(at for at, _ in self.known.spans(text.content))]:
            raise CannotMove(f"line {text.position(min(starts))[0]} holds what looks like a credential")
        if lines := sorted({text.position(each.start)[0] for each in found}):
            where = f"line{'s' * bool(lines[1:])} {', '.join(map(str, lines))}"
            self.doubts.append(Remark("to check", name, f"{where}: probably an id or an example, but maybe a secret"))
        return content

    def reader_in(self, folder: str) -> Callable[[str], bytes]:
        return lambda name: self.read_to_copy(posixpath.normpath(posixpath.join(folder, name)))

    def variables(self, name: str) -> dict[str, str]:
        """Those of a `.env` file."""
        text = decode_for_display(name, self.read(name)).content
        return {variable: "".join(value) for variable, *value in re.findall(_ASSIGNMENT, text)}


def _starts_of_clear(text: str, found: list[credentials.Credential]) -> Iterator[int]:
    """Skills are full of links, ids and sample code, so a value counts only if it is labelled, issued or long."""
    for start, value, confidence in found:
        is_labelled = re.search(_LABEL, text[max(start - 40, 0) : start]) and re.fullmatch(r"\w[^\s(]*", value)
        is_password = text.startswith("@", start + len(value))
        is_long = re.search("[A-Za-z0-9]{25}", value) and not value.startswith("0x")
        is_certain = confidence is credentials.Confidence.CERTAIN
        if is_certain or is_labelled or is_password or is_long or has_issuer_prefix(value):
            yield start
