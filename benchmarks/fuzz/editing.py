"""Completion, hover and go-to-definition at any place of any text."""

from tests.validator.assist.editing import answers_are_well_formed, content, examples, with_text

FILES = list(examples())


def cursor(data):
    """The first byte chooses the file of an example that the rest replaces, and `§` in it marks the cursor."""
    if data:
        before, _, after = data[1:].decode("utf-8", "ignore").replace("\r", "").lstrip("\ufeff").partition("§")
        answers_are_well_formed(with_text(FILES[data[0] % len(FILES)], before + after, len(before)))


def cursor_seeds():
    for number, file in enumerate(FILES):
        text = content(file)
        for offset in range(0, len(text), 60):
            yield bytes([number]) + f"{text[:offset]}§{text[offset:]}".encode()
