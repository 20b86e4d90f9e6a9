"""The few packages that the tests of settings, CI formats and the Action share."""

from tests.validator.seraph.packages import package, write

__all__ = ["BROKEN", "DOUBTFUL", "SOUND", "renamed", "write"]

_SKILL = "---\nname: notes\ndescription: Keeps the user's notes tidy.\n---\nTidy the notes.\n"

SOUND = package({"skills/notes.md": _SKILL})
BROKEN = SOUND | {"manifest.yaml": SOUND["manifest.yaml"] + "permisions: {}\n"}
"""One error: `unknown-key`, at line 12 of the manifest."""
DOUBTFUL = package({"skills/notes.md": _SKILL.replace("---\nTidy", "user_invocabel: true\n---\nTidy")})
"""One warning: `misspelt-key`, at line 4 of the skill."""


def renamed(files, name):
    """The same package under another id and skill name, so that it can stand beside the first."""
    return {
        path: text.replace("acme.demo", f"acme.{name}").replace(": notes", f": {name}") for path, text in files.items()
    }
