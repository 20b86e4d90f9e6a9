"""A package's files as they were read: their values, where those stand, and why Seraph would refuse a file."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.diagnostics.reported import ReportedErrors
from seraph_validator.core.files import Files
from seraph_validator.core.parsing.document import Document, Node
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.values import Fields, as_mapping
from seraph_validator.dialects.seraph.model.package import Contribution, Manifest, SeraphPackage
from seraph_validator.dialects.seraph.model.permissions import contribution_risk, derive_needs
from seraph_validator.dialects.seraph.releases import Release


class Source:
    def __init__(self, path: str, release: Release) -> None:
        self.path = path
        self.release = release
        self.document = Document(Text(path, ""), "yaml", None, Node(0, 0), [])
        """Empty until the file is parsed, and if it cannot be."""
        self.fields: Fields = {}
        self.diagnostics: list[Diagnostic] = []
        self.loads = True
        self.reported = ReportedErrors()

    def take(self, document: Document) -> None:
        self.document, self.fields = document, as_mapping(document.value)

    def refuse(
        self, diagnostic: Diagnostic, code: str | None, details: Mapping[str, object] | None = None, mark: bool = True
    ) -> None:
        """Record a mistake that keeps Seraph from loading the file. `code` is its validator's name for it.

        Unless `mark` is false, other rules then leave the value at its place alone.
        """
        self.loads = False
        self.diagnostics.append(diagnostic.with_upstream(code, details))
        if mark:
            self.reported.mark(diagnostic.place.route or ())

    def tolerate(self, diagnostic: Diagnostic) -> None:
        """Record a mistake that Seraph's loader passes over. A mere warning must not keep an error from being found."""
        self.diagnostics.append(diagnostic)
        if diagnostic.place.route and diagnostic.is_error:
            self.reported.mark(diagnostic.place.route)

    def mark_schema_error(self, error: SchemaError) -> None:
        """A misspelt key also explains whatever follows from the lack of the key that was meant."""
        self.reported.mark(error.route)
        if error.keyword in ("ignoredKey", "additionalProperties"):
            self.reported.mark((*error.route[:-1], error.meant_key))


def check_surrogates(document: Document) -> Iterator[Diagnostic]:
    """JSON writes an emoji as a pair of escapes, which YAML reads as two halves."""
    if document.syntax != "yaml" or "\\ud" not in document.text.content.lower():
        return
    for route, node, value in document.scalars():
        if isinstance(value, str) and node.style == '"' and re.search("[\ud800-\udfff]", value):
            message = "Seraph reads this escape as half of a character, and then cannot list its extensions"
            yield Diagnostic(common.LONE_SURROGATE, document.at(*route), message, "write the character itself")


class Listing(NamedTuple):
    """A well-formed path under `contributes`."""

    type: str
    path: str
    position: int

    @property
    def route(self) -> Route:
        return ("contributes", self.type, self.position)

    @property
    def details(self) -> dict[str, object]:
        """What Seraph's report needs in order to name and sort an issue."""
        return {"contribution_type": self.type, "reference": self.path, "position": self.position}


class ManifestSource(Source):
    model: Manifest
    listings: list[Listing]
    is_compatible: bool
    """Whether its range allows the host's version, or cannot be judged."""
    is_foreign: bool
    """Whether it is some other program's `manifest.yaml`."""


class ContributionSource(Source):
    def __init__(self, listing: Listing, release: Release, files: Files) -> None:
        super().__init__(listing.path, release)
        self.files = files
        self.listing = listing
        self.type = release.types[listing.type]
        self.text: Text | None = None
        self.body = ""

    @cached_property
    def model(self) -> Contribution:
        """For use once the reading is over."""
        row, value = self.type, self.document.value
        name = row.name(self.fields.get(row.name_field), self.path, self.body)
        needs = derive_needs(self.release, row, value)
        risk = contribution_risk(self.release, row, needs)
        return Contribution(row.key, self.path, name, value, self.body, needs, risk, self.loads, self.document)

    def refuse_for_earlier_error(self, key: str) -> None:
        """Make the mistake that is already recorded in `key`, or in its spelling, the reason for refusing the file."""
        if self.loads and self.diagnostics:
            routes = list(enumerate(each.place.route or ("",) for each in self.diagnostics))
            misspelt = (index for index, route in routes if Vocabulary([key]).typo_of(str(route[-1])))
            index = next((index for index, route in routes if key in route), next(misspelt, 0))
            self.diagnostics[index] = self.diagnostics[index].with_upstream(self.type.code)
            self.loads = False


class PackageSource(NamedTuple):
    context: Context
    release: Release
    manifest: ManifestSource
    contributions: list[ContributionSource]

    @property
    def model(self) -> SeraphPackage:
        manifest, contributions = self.manifest, tuple(source.model for source in self.contributions)
        return SeraphPackage(manifest.model, contributions, manifest.path, manifest.fields, self.release)


Check = Callable[[ContributionSource], Iterable[Diagnostic]]


class TypeChecks(NamedTuple):
    """The checks that one contribution type has beside its schema."""

    at_runtime: tuple[Check, ...] = ()
    """What goes wrong after Seraph has loaded the file."""
    at_load: tuple[Check, ...] = ()
    """What makes Seraph refuse the file."""
    foreign_layout: Check = lambda source: ()
    """The file was written for another program, which explains all that it lacks."""
    tolerated: Callable[[ContributionSource, SchemaError], Diagnostic | None] = lambda source, error: None
    """The diagnostic for a schema error that does not stop the loading."""
