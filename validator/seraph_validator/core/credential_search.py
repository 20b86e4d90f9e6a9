"""Searching every text file that a package ships, listed or not.

The detector is imported only for a file with a random word in it, which most packages do not have.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from seraph_validator.core import limits, wording
from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError, Rule
from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED, NOT_CHECKED
from seraph_validator.core.parsing.text import Text, decode_for_display
from seraph_validator.core.randomness import has_random_word

_BINARY = (
    ".png .jpg .jpeg .gif .webp .avif .ico .wav .mp3 .ogg .flac .mp4 .webm .ttf .otf .woff .woff2 .pdf .zip .whl .gz "
    ".xz .7z .pyc .pyd .so .dll .dylib .exe .wasm .bin .onnx .pt .pth .safetensors .gguf .npy .npz"
)
_BINARY_SUFFIXES = tuple(_BINARY.split())
_MOST_IN_A_FILE = 20
_MOST_IN_A_PACKAGE = 100


def check_shipped_files(
    context: Context, shipped: Iterable[str], rule: Rule, hint: str, explained: Iterable[Place] = ()
) -> Iterator[Diagnostic]:
    """Search the files that were read so far, and the `shipped` ones.

    Run it last. It is silent where `rule` has been reported, and at the `explained` places.
    """
    known = [*explained, *(earlier.place for earlier in context.diagnostics if earlier.rule is rule)]
    return islice(_search(context, shipped, rule, hint, known), _MOST_IN_A_PACKAGE)


def _search(
    context: Context, shipped: Iterable[str], rule: Rule, hint: str, known: list[Place]
) -> Iterator[Diagnostic]:
    sizes = {name: len(text.content) for name, text in context.texts.items()}
    unread = (name for name in shipped if name not in sizes and not name.lower().endswith(_BINARY_SUFFIXES))
    sizes |= {name: context.files.size(name) for name in unread}
    # Smallest first, so that one large file cannot crowd out a `.env`.
    names, left = sorted(sizes, key=sizes.__getitem__), limits.SEARCHED_BYTES
    context.meter.note(len(names) / limits.PACKAGE_FILES)
    for index, name in enumerate(names):
        left -= sizes[name]
        if left < 0:
            if not any(earlier.rule is LIMIT_EXCEEDED for earlier in context.diagnostics):
                yield _not_searched(names[index:])
            return
        text = context.texts.get(name) or _read_text(context, name)
        if text and has_random_word(text.content):
            from seraph_validator.core.credentials import certain_in_text

            for found in islice(certain_in_text(text.content), _MOST_IN_A_FILE):
                place = text.at(found.start, found.end)
                if not any(_overlap(place, other) for other in known):
                    context.conceal(found.value)
                    message = "this looks like a real credential, which everyone who gets the package can read"
                    yield Diagnostic(rule, place, message, hint)


def file_names(context: Context) -> Iterator[str]:
    """What a folder or an archive ships."""
    entries, error = context.entries
    # A folder that cannot be listed is for the format's own checks to report.
    is_past_limit = error is not None and error.diagnostic.rule is LIMIT_EXCEEDED
    if error and is_past_limit and not any(earlier.rule is LIMIT_EXCEEDED for earlier in context.diagnostics):
        context.report(error.diagnostic)
    return (name for name, kind in entries.items() if kind == "file")


def _read_text(context: Context, name: str) -> Text | None:
    try:
        text = decode_for_display(name, context.files.read(name))
    except ReadError:
        return None
    return None if "\0" in text.content else text


def _overlap(one: Place, other: Place) -> bool:
    return one.file == other.file and (one.start or 0) < (other.end or 0) and (other.start or 0) < (one.end or 0)


def _not_searched(names: list[str]) -> Diagnostic:
    which = wording.quote(names[0]) if len(names) == 1 else f"the {len(names):,} largest files"
    message = f"the search for credentials ends after {wording.size(limits.SEARCHED_BYTES)}, and left out {which}"
    return Diagnostic(NOT_CHECKED, Place(""), message, "if that is text, search it with a secret scanner")
