"""Reading one listed file as Seraph would."""

from collections.abc import Iterator

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files, Folder, first_non_folder, kind
from seraph_validator.core.parsing import front_matter
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.text import Text
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError, prepared
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.reading.source import (
    ContributionSource,
    Listing,
    ManifestSource,
    TypeChecks,
    check_surrogates,
)
from seraph_validator.dialects.seraph.rules import contributions as rules
from seraph_validator.dialects.seraph.rules import packages as package_rules

LAYOUT_PHASE = "layout"
_PAYLOAD_CODE = "invalid_connector"


def read_contribution(
    context: Context, manifest: ManifestSource, listing: Listing, checks: TypeChecks
) -> ContributionSource:
    source = ContributionSource(listing, manifest.release, context.files)
    text = source.text = _open(context, manifest.document, source)
    try:
        if text is None:
            source.reported.mark(())
        elif source.type.format == "front matter":
            _read_front_matter(source, text, checks)
        elif source.type.format == "text":
            _read_text(source, text)
        elif source.type.format == "json":
            _check_document(source, _read_json(source, text), checks)
        elif source.type.schema:
            _check_document(source, read_yaml(text), checks)
    except ReadError as error:
        source.refuse(error.diagnostic, _payload_code(source))
    return source


def leaves_package(files: Files, path: str) -> bool:
    """Whether a path, with every link followed, ends outside the package."""
    return isinstance(files, Folder) and first_non_folder(files, path) == "link" and files.leads_outside(path)


def _open(context: Context, manifest: Document, source: ContributionSource) -> Text | None:
    path, route = source.path, source.listing.route
    entries, _ = context.entries
    try:
        if entries.get(path) == "file":
            return context.text(path)
        if "\0" in path or leaves_package(context.files, path):
            source.refuse(_outside(manifest.at(*route), path), LAYOUT_PHASE)
        elif kind(context.files, path) is None:
            diagnostic = context.path_suggestions.missing(manifest, route, path)
            if "*" in path and diagnostic.rule is common.MISSING_FILE:
                message = f"{quote(path)} does not exist: paths have no wildcards"
                diagnostic = Diagnostic(common.MISSING_FILE, diagnostic.place, message, "list each file by name")
            source.refuse(diagnostic, "missing_reference")
        else:
            return context.text(path)
    except ReadError as error:
        diagnostic, code = error.diagnostic, "unreadable_contribution"
        if diagnostic.rule is common.MISSING_FILE:
            message, code = f"{quote(path)} is a link to a file that does not exist", "missing_reference"
            diagnostic = diagnostic._replace(message=message)
        if diagnostic.place.start is None:
            diagnostic = diagnostic._replace(place=manifest.at(*route))
        source.refuse(diagnostic, code)
    return None


def _outside(place: Place, path: str) -> Diagnostic:
    if "\0" in path:
        return Diagnostic(package_rules.CONTRIBUTION_PATH, place, f"{quote(path)} holds a NUL character", "remove it")
    message = f"{quote(path)} leads through a link to a place outside the package"
    return Diagnostic(package_rules.ESCAPING_LINK, place, message, "replace the link with a copy of the file")


def _payload_code(source: ContributionSource) -> str | None:
    """Seraph's code for a file that it cannot parse."""
    return _PAYLOAD_CODE if source.type.code and source.type.format == "yaml" else source.type.code


def _read_text(source: ContributionSource, text: Text) -> None:
    text.require_narrow()
    source.body = text.content
    if not text.content.strip():
        message = f"the {source.type.label} is empty, so Seraph never loads it"
        raise ReadError(rules.EMPTY_CONTENT, text.at(0, 0), message, "write the prompt, or take it off the manifest")


def _read_json(source: ContributionSource, text: Text) -> Document:
    from seraph_validator.core.parsing.json_reader import read_json

    if text.has_byte_order_mark:
        source.refuse(text.byte_order_mark("Seraph cannot read it as JSON"), source.type.code, mark=False)
    if text.content.lstrip()[:1].isalpha() and ":" in text.content:
        text.require_narrow()
        message = f"this is YAML, but Seraph reads a {source.type.label} only as JSON, and so drops it"
        raise ReadError(common.JSON_SYNTAX, text.at(0), message, 'write it as `{"name": "...", "description": "..."}`')
    document = read_json(text)
    document.diagnostics = [each for each in document.diagnostics if each.rule is not common.NON_FINITE_NUMBER]
    return document


def front_matter_document(text: Text) -> Document:
    """Of a text that has both fences."""
    width = len(front_matter.FENCE)
    block = text.content[width : text.content.find(front_matter.FENCE, width)]
    start = width + len(block) - len(block.lstrip())
    document = read_yaml(text, start, start + len(block.strip()))
    document.top_level_name = "the front matter"
    return document


def _read_front_matter(source: ContributionSource, text: Text, checks: TypeChecks) -> None:
    """Seraph ends front matter at the next three hyphens, even in the middle of a line."""
    content, width, code = text.content, len(front_matter.FENCE), source.type.code
    if text.has_byte_order_mark:
        source.refuse(text.byte_order_mark("Seraph does not see the front matter behind it"), code, mark=False)
    if not content.startswith(front_matter.FENCE):
        raise front_matter.not_opened(text)
    if (end := content.find(front_matter.FENCE, width)) < 0:
        raise front_matter.not_closed(text)
    block, source.body = content[width:end], content[end + width :].strip()
    known = len(source.diagnostics)
    try:
        _check_document(source, front_matter_document(text), checks)
    except ReadError as error:
        source.refuse(error.diagnostic, code)
    if content[end - 1] == "\n" or "\n" not in block or (closing := content.find("\n---", end)) < 0:
        return
    lost = content[text.line_around(end)[0] : closing].splitlines()
    if source.loads and all(line.lstrip()[:1] in ("", "#") for line in lost):
        message = "these three hyphens end the front matter early, so the rest of the comment becomes body text"
        hint = "write one or two hyphens"
        source.diagnostics.append(
            Diagnostic(rules.FRONT_MATTER_CUT, text.at(end, end + 3), message, hint, None, "warning")
        )
    else:
        # Whatever else went wrong in the front matter follows from the cut.
        del source.diagnostics[known:]
        message = "these three hyphens end the front matter early, so Seraph takes the rest of it as body text"
        cut = Diagnostic(rules.FRONT_MATTER_CUT, text.at(end, end + 3), message, "write one or two hyphens, or a dash")
        source.diagnostics.append(cut.with_upstream(None if source.loads else code))
        source.reported.mark(())


def _check_document(source: ContributionSource, document: Document, checks: TypeChecks) -> None:
    source.take(document)
    for diagnostic in document.diagnostics:
        if diagnostic.rule is common.RECURSIVE_ALIAS and source.type.url_search:
            source.refuse(diagnostic, _PAYLOAD_CODE)
        else:
            source.tolerate(_where_it_matters(source, diagnostic))
    for diagnostic in check_surrogates(document):
        source.tolerate(_where_it_matters(source, diagnostic))
    if foreign := [*_foreign_wrapper(source), *checks.foreign_layout(source)]:
        source.refuse(foreign[0], source.type.code)
        source.reported.mark(())
        return
    for error in schema_errors(document, f"seraph/{source.type.schema}"):
        if not error.route or error.route[0] not in source.type.unread_fields:
            _record_schema_error(source, error, checks)
    for check in checks.at_load:
        for diagnostic in check(source):
            source.refuse(diagnostic, source.type.code)


def _where_it_matters(source: ContributionSource, diagnostic: Diagnostic) -> Diagnostic:
    """A lost or broken value is only a warning under a key that Seraph never reads."""
    route = diagnostic.place.route
    if not route or diagnostic.rule not in (common.REPEATED_KEY, common.LONE_SURROGATE):
        return diagnostic
    schema = prepared(f"seraph/{source.type.schema}")
    for key in route:
        read = schema.get("properties", {})
        inner = schema.get("items") if type(key) is int else read.get(key, schema.get("additionalProperties"))
        if not isinstance(inner, dict):
            return diagnostic._replace(severity="warning") if read and inner is None else diagnostic
        schema = inner
    return diagnostic


def _foreign_wrapper(source: ContributionSource) -> Iterator[Diagnostic]:
    """A file copied from a workspace or from another MCP client. Its missing keys all have that one cause."""
    wrapper = source.type.foreign_wrapper
    if wrapper and wrapper in source.fields and "name" not in source.fields:
        message = f"a packaged file describes one {source.type.label}, with no `{wrapper}` around it"
        hint = "give each entry a file of its own, with a `name`; `seraph-kit migrate` does so for a workspace"
        yield Diagnostic(common.UNKNOWN_KEY, source.document.key_at(wrapper), message, hint)


def _record_schema_error(source: ContributionSource, error: SchemaError, checks: TypeChecks) -> None:
    if (tolerated := checks.tolerated(source, error)) or error.keyword == "ignoredKey":
        source.tolerate(tolerated or error.diagnostic)
    elif not error.route and error.keyword == "type":
        source.refuse(error.diagnostic, source.type.code if isinstance(error.value, list) else _payload_code(source))
    else:
        source.refuse(error.diagnostic, source.type.code, mark=bool(error.route))
    if error.route:
        source.mark_schema_error(error)
