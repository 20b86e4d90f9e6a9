"""What the writers of new packages share: who a package is, starter texts, and what they return."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from seraph_validator.core.files import Files
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.values import is_device_name, slug
from seraph_validator.options import UsageError
from seraph_validator.results import Finding, Fix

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
        return [name for name in (own, whole, f"my-{own}") if not is_device_name(name)]


class NewPackage(NamedTuple):
    files: Mapping[str, str | bytes]
    """By relative path, the manifest last."""
    notes: Sequence[str] = ()
    """What the author should know, a sentence each."""


class Addition(NamedTuple):
    """What one more contribution changes in a package. Paths are relative to the package."""

    files: Mapping[str, str]
    """The new ones."""
    edits: Sequence[Fix]
    """To the manifest, and to any other file that is there already."""
    notes: Sequence[str] = ()


class FixedFiles(NamedTuple):
    files: Files
    fixed: Sequence[tuple[str, str]]
    """Each file that was edited, and what was done."""
    findings: Sequence[Finding]
    package: Any


FixFiles = Callable[[Mapping[str, bytes], Any], FixedFiles]
"""`validate --fix` for a package in memory, whose manifest comes last. It also takes its location's `detail`."""


def fill_starter(module_file: str, name: str, /, **values: str) -> str:
    """A file of the `starters` folder beside a module, with its `$names` filled in."""
    return Template((Path(module_file).with_name("starters") / name).read_text("utf-8")).safe_substitute(values)


def require_sound(manifest: Document, schema: str) -> None:
    """Refuse, in the validator's own words, arguments that make a manifest which its schema refuses."""
    for error in schema_errors(manifest, schema):
        raise UsageError(f"{error.diagnostic.message}\n{error.diagnostic.hint}")
