"""Reading one listed file as Seraph would."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Folder, kind
from seraph_validator.core.parsing import front_matter
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.names import contribution_name
from seraph_validator.dialects.seraph.model.package import Contribution
from seraph_validator.dialects.seraph.model.permissions import derive_needs
from seraph_validator.dialects.seraph.reading import constraints
from seraph_validator.dialects.seraph.reading.source import Source, meant_key
from seraph_validator.dialects.seraph.rules import contributions as rules
from seraph_validator.dialects.seraph.rules import packages as package_rules

if TYPE_CHECKING:
    from seraph_validator.core.context import Context
    from seraph_validator.core.parsing.document import Document
    from seraph_validator.core.parsing.text import Text
    from seraph_validator.dialects.seraph.reading.manifest import Listing

LAYOUT_PHASE = "layout"
_PAYLOAD_CODE = "invalid_connector"


class ContributionSource(Source):
    def __init__(self, context: Context, manifest: Document, listing: Listing) -> None:
        super().__init__(listing.path)
        self.listing = listing
        self.kind = listing.kind
        self.body = ""
        self.text = self._open(context, manifest)
        if self.text is not None:
            self._read(self.text)
        key, value = self.kind.key, self.document.value
        name = contribution_name(key, self.path, value, self.body)
        self.model = Contribution(key, self.path, name, value, self.body, derive_needs(key, value), self.loads)

    def _open(self, context: Context, manifest: Document) -> Text | None:
        try:
            if "\0" in self.path or leaves_package(context.files, self.path):
                self.refuse(_outside(manifest, self.listing), LAYOUT_PHASE)
            elif kind(context.files, self.path) is None:
                self.refuse(_missing(context, manifest, self.listing), "missing_reference")
            else:
                return context.text(self.path)
        except ReadError as error:
            diagnostic = error.diagnostic
            if diagnostic.rule is common.MISSING_FILE:
                diagnostic = diagnostic._replace(message=f"{quote(self.path)} is a link to a file that does not exist")
            if diagnostic.place.start is None:
                diagnostic = diagnostic._replace(place=manifest.at(*self.listing.route))
            self.refuse(
                diagnostic, "missing_reference" if diagnostic.rule is common.MISSING_FILE else "unreadable_contribution"
            )
        self.reported.mark(())
        return None

    def _read(self, text: Text) -> None:
        try:
            if self.kind.format == "front matter":
                self._read_front_matter(text)
            elif self.kind.format == "text":
                self._read_text(text)
            elif self.kind.format == "json":
                self._read_json(text)
            elif self.kind.schema:
                self._judge(read_yaml(text))
        except ReadError as error:
            self.refuse(error.diagnostic, self._payload_code)

    @property
    def _payload_code(self) -> str | None:
        return self.kind.code if self.kind.format != "yaml" else self.kind.code and _PAYLOAD_CODE

    def _read_text(self, text: Text) -> None:
        text.require_narrow()
        self.body = text.content
        if not text.content.strip():
            message = "the prompt pack is empty, so Seraph never loads it"
            raise ReadError(
                rules.EMPTY_CONTENT, text.at(0, 0), message, "write the prompt, or take it off the manifest"
            )

    def _read_json(self, text: Text) -> None:
        from seraph_validator.core.parsing.json_reader import read_json

        self._refuse_mark(text, "Seraph cannot read it as JSON")
        if text.content.lstrip()[:1].isalpha() and ":" in text.content:
            text.require_narrow()
            message = "this is YAML, but Seraph reads a starter pack only as JSON, and so drops it"
            raise ReadError(
                common.JSON_SYNTAX, text.at(0), message, 'write it as `{"name": "...", "description": "..."}`'
            )
        document = read_json(text)
        document.diagnostics = [
            diagnostic for diagnostic in document.diagnostics if diagnostic.rule is not common.NON_FINITE_NUMBER
        ]
        self._judge(document)

    def _read_front_matter(self, text: Text) -> None:
        """Seraph ends front matter at the next three hyphens, even in the middle of a line."""
        content, width = text.content, len(front_matter.FENCE)
        self._refuse_mark(text, "Seraph does not see the front matter behind it")
        if not content.startswith(front_matter.FENCE):
            raise front_matter.not_opened(text)
        if (end := content.find(front_matter.FENCE, width)) < 0:
            raise front_matter.not_closed(text)
        block, self.body = content[width:end], content[end + width :].strip()
        start, known = end - len(block.lstrip()), len(self.diagnostics)
        try:
            self._judge(read_yaml(text, start, start + len(block.strip())))
        except ReadError as error:
            self.refuse(error.diagnostic, self.kind.code)
        if content[end - 1] != "\n" and "\n" in block and content.find("\n---", end) > 0:
            self._cut_short(text, end, known)

    def _cut_short(self, text: Text, end: int, known: int) -> None:
        """Whatever else went wrong in the front matter follows from the cut."""
        message = "these three hyphens end the front matter early, so Seraph takes the rest of it as body text"
        diagnostic = Diagnostic(
            rules.FRONT_MATTER_CUT, text.at(end, end + 3), message, "write one or two hyphens, or a dash"
        )
        del self.diagnostics[known:]
        if self.loads:
            self.remark(diagnostic)
            self.reported.mark(())
        else:
            self.refuse(diagnostic, self.kind.code)

    def _refuse_mark(self, text: Text, consequence: str) -> None:
        if text.has_byte_order_mark:
            self.refuse(text.byte_order_mark(consequence), self.kind.code, mark=False)

    def _judge(self, document: Document) -> None:
        self.document = document
        for diagnostic in document.diagnostics:
            if diagnostic.rule is common.RECURSIVE_ALIAS and self.kind.url_search:
                self.refuse(diagnostic, _PAYLOAD_CODE)
            else:
                self.remark(diagnostic)
        if foreign := constraints.foreign_layout(self):
            self.refuse(foreign, self.kind.code)
            self.reported.mark(())
            return
        for error in schema_errors(document, f"seraph/{self.kind.schema}"):
            self._record(error)
        for diagnostic in constraints.violations(self):
            self.refuse(diagnostic, self.kind.code)

    def _record(self, error: SchemaError) -> None:
        route = error.route
        if error.keyword == "stray":
            breaks_runs = self.kind.key == "workflows" and error.value and meant_key(error) in ("arguments", "inputs")
            self.remark(error.diagnostic._replace(severity="error") if breaks_runs else error.diagnostic)
        elif self.kind.key == "workflows" and route[:1] + route[2:] == ("inputs", "type"):
            self.remark(constraints.input_type(self.document, error))
        elif not route and error.keyword == "type":
            diagnostic = error.diagnostic
            if self.kind.format == "front matter":
                diagnostic = diagnostic._replace(
                    message=diagnostic.message.replace("the top level", "the front matter")
                )
            self.refuse(diagnostic, self.kind.code if isinstance(error.value, list) else self._payload_code)
        else:
            message = error.diagnostic.message.replace("the top level must be", "the file must describe")
            self.refuse(error.diagnostic._replace(message=message), self.kind.code, mark=bool(route))
        if route:
            self.mark_meant_key(error)


def leaves_package(files: Files, path: str) -> bool:
    """Whether a path, with every link followed, ends outside the package."""
    parts = path.split("/")
    prefixes = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
    for prefix in prefixes if isinstance(files, Folder) else ():
        found = kind(files, prefix)
        if found == "link":
            root = os.path.join(os.path.realpath(files.root), "")
            return not os.path.join(os.path.realpath(os.path.join(root, path)), "").startswith(root)
        if found != "folder":
            break
    return False


def _missing(context: Context, manifest: Document, listing: Listing) -> Diagnostic:
    diagnostic = context.path_suggestions.missing(manifest, listing.route, listing.path)
    if "*" in listing.path:
        return diagnostic._replace(
            message=f"{diagnostic.message}: paths have no wildcards", hint="list each file by name"
        )
    return diagnostic


def _outside(manifest: Document, listing: Listing) -> Diagnostic:
    place, path = manifest.at(*listing.route), quote(listing.path)
    if "\0" in listing.path:
        return Diagnostic(package_rules.CONTRIBUTION_PATH, place, f"{path} holds a NUL character", "remove it")
    message = f"{path} leads through a link to a place outside the package"
    return Diagnostic(package_rules.ESCAPING_LINK, place, message, "replace the link with a copy of the file")
