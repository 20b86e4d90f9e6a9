"""How a fault is put into the reference Host.

A patch is (owner, name, change). `change` is called with the original in front of the call's own arguments.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Fault:
    requirement: str
    name: str
    complaint: str
    """Part of the reason that the report must give."""
    patches: tuple
    test: str
    """Part of the name of the test that catches it, where its requirement has several."""

    def apply(self, monkeypatch):
        for owner, name, change in self.patches:
            monkeypatch.setattr(owner, name, _around(getattr(owner, name), change))


def _around(original, change):
    return lambda *args, **kwargs: change(original, *args, **kwargs)


def fault(number, name, complaint, *patches, test="test"):
    return Fault(f"HOST-{number:02}", name, complaint, patches, test)


def nothing(original, *args, **kwargs):
    return None


def always(value):
    return lambda original, *args, **kwargs: value


def then(change):
    """Changes what the original returns."""
    return lambda original, *args, **kwargs: change(original(*args, **kwargs))
