"""The few packages that the tests of settings, CI formats and the Action share, as files by name."""

from tests.validator.packages import SERAPH_MANIFEST, SKILL

SOUND = {"manifest.yaml": SERAPH_MANIFEST, "skills/notes.md": SKILL}
BROKEN = SOUND | {"manifest.yaml": SERAPH_MANIFEST + "permisions: {}\n"}
"""One error: `unknown-key`, at line 12 of the manifest."""
DOUBTFUL = SOUND | {"skills/notes.md": SKILL.replace("\n---", "\nuser_invocabel: true\n---")}
"""One warning: `misspelt-key`, at line 4 of the skill."""


def renamed(files, name):
    """The same package under another id and skill name, so that it can stand beside the first."""
    return {
        path: text.replace("acme.notes", f"acme.{name}").replace("name: notes", f"name: {name}")
        for path, text in files.items()
    }
