"""What the writers of new packages share: who a package is, starter texts, and a check of the manifest."""

from __future__ import annotations

from pathlib import Path
from string import Template
from typing import TYPE_CHECKING, NamedTuple

from seraph_validator.engine.structure import breaches
from seraph_validator.options import UsageError
from seraph_validator.seraph.names import slug

if TYPE_CHECKING:
    from seraph_validator.engine.document import Document

FIRST_VERSION = "0.1.0"
_LONGEST_SLUG = 56


class Identity(NamedTuple):
    """The name and publisher may hold anything, so they are written into the manifest and nowhere else."""

    id: str
    name: str
    publisher: str

    @classmethod
    def of(cls, package_id: str, name: str, publisher: str | None) -> Identity:
        package_id = package_id.strip()
        owner = package_id.rpartition(".")[0].rpartition(".")[2]
        identity = cls(package_id, name.strip(), (owner or package_id) if publisher is None else publisher.strip())
        for field, text in identity._asdict().items():
            if not text:
                raise UsageError(f"the {field} must not be blank")
            if any("\ud800" <= character <= "\udfff" for character in text):
                raise UsageError(f"the {field} is not valid text: check the terminal's encoding")
        return identity

    @property
    def slugs(self) -> list[str]:
        """Names for its contributions, the most natural first."""
        own, whole = (slug(text)[:_LONGEST_SLUG].rstrip("-") for text in (self.id.rpartition(".")[2], self.id))
        return [own, whole, f"my-{own}"]


def starter(path: str, **values: str) -> str:
    """A file of `starters/`, with its `$names` filled in."""
    return Template((Path(__file__).with_name("starters") / path).read_text("utf-8")).safe_substitute(values)


def require_sound(manifest: Document, schema: str) -> None:
    """Refuse, in the validator's own words, arguments that make a manifest which its schema refuses."""
    for breach in breaches(manifest, schema):
        raise UsageError(f"{breach.problem.message}\n{breach.problem.hint}")
