"""For a path that names no file: the file that was probably meant."""

import unicodedata

from seraph_validator.core.diagnostics import Diagnostic, ReadError, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, join
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.spelling import MOST_LETTERS, Vocabulary, did_you_mean, proposing
from seraph_validator.core.wording import quote


class PathSuggestions:
    """One for each package: it indexes a folder once, however many paths miss it."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._letters = 0
        self._indexes: dict[str, tuple[dict[str, str], Vocabulary]] = {}

    def respelt(self, name: str) -> str | None:
        """The existing path that differs only in letter case, accent encoding, separators or outer spaces."""
        return self._follow(name, guess=False)

    def nearest(self, name: str) -> str | None:
        return self._follow(name, guess=True)

    def missing(self, document: Document, route: Route, name: str, base: str = "") -> Diagnostic:
        """What is wrong with the path `name`, written at `route` and relative to the folder `base`."""
        place, full = document.at(*route), join(base, name)
        if (actual := self.respelt(full)) and actual != full:
            actual = actual.removeprefix(base).lstrip("/")
            cause = "separators" if "\\" in name else "letter case" if actual.lower() == name.lower() else "spelling"
            message = f"{quote(name)} differs in {cause} from {quote(actual)}, and only the exact name works everywhere"
            fix = document.rewrite(route, actual, f"changed the path {quote(name)} to {quote(actual)}")
            hint = proposing(name, actual, f"write {quote(actual)}, or rename the file")
            return Diagnostic(common.PATH_CASE, place, message, hint, fix)
        near = self.nearest(full)
        hint = "create it, or correct the path"
        if near and near != full:
            hint = did_you_mean(name, near.removeprefix(base).lstrip("/"))
        return Diagnostic(common.MISSING_FILE, place, f"{quote(name)} does not exist", hint)

    def _follow(self, name: str, *, guess: bool) -> str | None:
        found = ""
        for part in name.replace("\\", "/").split("/"):
            if part in ("", "."):
                continue
            try:
                by_fold, vocabulary = self._index(found)
                match = part if part in self._files.listing(found) else by_fold.get(_fold(part))
            except ReadError:
                return None
            match = match or (vocabulary.nearest(part) if guess else None)
            if match is None:
                return None
            found = join(found, match)
        return found or None

    def _index(self, folder: str) -> tuple[dict[str, str], Vocabulary]:
        if folder not in self._indexes:
            names = sorted(self._files.listing(folder))
            self._letters += sum(map(len, names))
            vocabulary = Vocabulary(names if self._letters <= MOST_LETTERS else ())
            self._indexes[folder] = {_fold(name): name for name in names}, vocabulary
        return self._indexes[folder]


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name.strip()).casefold()
