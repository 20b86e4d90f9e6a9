"""Reading a format 2 manifest: its schema, and the few rules that a schema cannot state."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from seraph_validator.core.context import Context
from seraph_validator.core.diagnostics import Diagnostic, Place, Route
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.schema.model import SchemaError
from seraph_validator.core.spelling import proposing
from seraph_validator.core.values import Fields, as_mapping, as_text, leaves, mappings_at, names_at
from seraph_validator.core.wording import quote, subject
from seraph_validator.dialects.seraph.format2.model import Pack, normalise_manifest
from seraph_validator.dialects.seraph.model.package import normalise_path
from seraph_validator.dialects.seraph.model.versions import in_range
from seraph_validator.dialects.seraph.reading.manifest import PHASE, RANGE, converted
from seraph_validator.dialects.seraph.reading.source import ManifestSource, check_surrogates
from seraph_validator.dialects.seraph.releases import FORMAT_2_FOLDERS
from seraph_validator.dialects.seraph.rules import packages as rules
from seraph_validator.dialects.seraph.rules.format2 import ADAPTER_CONTRACT

SCHEMA = "seraph/manifest-v2"
_FORMER_KEYS: dict[Route, str] = {
    ("trust",): "remove it: format 2 has `publisher.provenance` and `signature` instead",
    ("permissions",): "format 2 has `authority` instead, with `tools`, `filesystem`, `network` and `secrets`",
    ("governance",): "format 2 has `signature` and `publisher.provenance` instead",
    ("contributes", "prompt_packs"): "format 2 calls them `prompts`",
    ("resources", "gpu_class"): "write `inference_priority` instead, and add `max_inference_cost_microusd`",
}
_NETWORK, _EGRESS = ("authority", "network"), ("data_policy", "egress")
_MISSING_FOR_NETWORK: dict[Route, tuple[str, str]] = {
    _NETWORK: ("`data_policy.egress` lists a host, so `authority` needs `network`", "add `network: true`"),
    _EGRESS: ("`authority.network` is true, so `data_policy` needs `egress`", "list there the hosts that jobs reach"),
}


class PackSource(NamedTuple):
    context: Context
    source: ManifestSource
    pack: Pack
    fields: Fields
    """The manifest as Seraph's model sees it, before trimming."""

    def at(self, *route: Hashable) -> Place:
        return self.source.document.at(*route)

    def is_sound(self, *route: Hashable) -> bool:
        return not self.source.reported.touches(*route)

    def names(self, *route: str) -> list[tuple[Route, str]]:
        """The entries of a list that have no error, each once."""
        first: dict[str, Route] = {}
        for place, name in names_at(self.fields, *route):
            if not self.source.reported.at_or_above(*place):
                first.setdefault(name, place)
        return [(place, name) for name, place in first.items()]


def read_pack(context: Context, source: ManifestSource) -> PackSource:
    """Whatever is wrong with the manifest is recorded in `source`."""
    fields = converted(source.document)
    package = PackSource(context, source, Pack(normalise_manifest(fields), source.path, source.fields), fields)
    _conceal_secrets(context, fields)
    for diagnostic in (*source.document.diagnostics, *check_surrogates(source.document)):
        source.tolerate(diagnostic)
    errors = _own_errors(schema_errors(source.document, SCHEMA, fields))
    if package.pack.is_adapter and any(map(_follows_from_network, errors)):
        errors = [error for error in errors if not _follows_from_network(error)]
        source.refuse(_networked_adapter(package), PHASE)
    for error in errors:
        source.refuse(_reworded(error, source.document), PHASE)
        source.mark_schema_error(error)
    for check in (_check_integers, _check_ranges, _check_shared_entries, _check_dependency_ids):
        for diagnostic in check(package):
            source.refuse(diagnostic, PHASE)
    return package


def _conceal_secrets(context: Context, fields: Fields) -> None:
    """`secrets` lists names, but people paste keys there, or write `name: value`."""
    for route, value in leaves(as_mapping(fields.get("authority")).get("secrets")):
        text = as_text(value)
        if text.lower().startswith("sk-") or (route and isinstance(route[-1], str)):
            context.conceal(text)
        elif "=" in text:
            context.conceal(text.partition("=")[2])
    context.secrets.discard("")


def _own_errors(errors: list[SchemaError]) -> list[SchemaError]:
    """Without those that only follow from another."""
    routes = {error.route for error in errors}
    explained: set[Route] = set()
    if any(route[:1] == ("contributes",) and route[1:] for route in routes):
        explained.add(("contributes",))
    if ("resources", "gpu_class") in routes:
        explained |= {("resources", "inference_priority"), ("resources", "max_inference_cost_microusd")}
    if ("permissions",) in routes:
        explained |= {error.route for error in errors if error.keyword == "required"} & {("authority",)}
    return [error for error in errors if error.route not in explained]


def _follows_from_network(error: SchemaError) -> bool:
    """The network, a list of hosts and a cost come together."""
    if error.route == ("resources", "max_inference_cost_microusd"):
        return error.keyword == "not"
    return error.route in (_NETWORK, _EGRESS) and error.keyword in ("required", "not")


def _networked_adapter(package: PackSource) -> Diagnostic:
    """To complete what the network needs would only lead to further errors."""
    route = _NETWORK if package.pack.manifest["authority"]["network"] else _EGRESS
    message = f"{subject(route)} asks for the network, which an adapter cannot have"
    return Diagnostic(ADAPTER_CONTRACT, package.at(*route), message, "remove it")


def _reworded(error: SchemaError, document: Document) -> Diagnostic:
    route = error.route
    if route in _MISSING_FOR_NETWORK and error.diagnostic.rule is common.MISSING_KEY:
        message, hint = _MISSING_FOR_NETWORK[route]
        return error.diagnostic._replace(message=message, hint=hint)
    if route in _FORMER_KEYS:
        return error.diagnostic._replace(hint=_FORMER_KEYS[route], fix=None)
    if len(route) == 3 and route[0] == "contributes" and route[1] in FORMAT_2_FOLDERS and isinstance(error.value, str):
        plain = normalise_path(error.value.strip().replace("\\", "/"))
        if plain != error.value.strip() and plain.startswith(f"{route[1]}/") and ".." not in plain.split("/"):
            return not_plain(document, route, error.value, plain)
        return error.diagnostic._replace(rule=rules.CONTRIBUTION_PATH)
    return error.diagnostic


def not_plain(document: Document, route: Route, path: str, plain: str) -> Diagnostic:
    """For a listed path that is another way to write `plain`."""
    message = f"Seraph compares {quote(path)} with the files letter for letter, and so finds none"
    fix = document.rewrite(route, plain, f"changed the path {quote(path)} to {quote(plain)}")
    return Diagnostic(rules.CONTRIBUTION_PATH, document.at(*route), message, proposing(path, plain), fix)


def _check_integers(package: PackSource) -> Iterator[Diagnostic]:
    """JSON Schema takes `30.0` for an integer, and Seraph does not."""
    for key, value in as_mapping(package.fields.get("resources")).items():
        if isinstance(value, float) and package.is_sound("resources", key):
            message = f"{subject(('resources', key))} must be a whole number, without a decimal point"
            yield Diagnostic(common.WRONG_TYPE, package.at("resources", key), message, f"write `{int(value)}`")


def _check_ranges(package: PackSource) -> Iterator[Diagnostic]:
    ranges: dict[Route, str] = {RANGE: package.pack.manifest["compatibility"]["seraph"]}
    for route, dependency in mappings_at(package.fields, "dependencies"):
        ranges[(*route, "version")] = as_text(dependency.get("version"))
    for route, text in ranges.items():
        if text in ("", "*") or not package.is_sound(*route):
            continue
        try:
            in_range("1", text)
        except ValueError:
            message = f"{quote(text)} is not a PEP 440 version range"
            hint = 'write an operator and a version, with commas between clauses: `">=1.2,<2"`'
            yield Diagnostic(common.INVALID_VALUE, package.at(*route), message, hint)


def _check_shared_entries(package: PackSource) -> Iterator[Diagnostic]:
    """Each list of files has a folder of its own, so only a label can repeat a path."""
    paths = {path: key for key in FORMAT_2_FOLDERS for _, path in package.names("contributes", key)}
    for route, label in package.names("contributes", "capabilities"):
        if label in paths:
            message = f"{quote(label)} is also listed under `{paths[label]}`, and no text may stand in two lists"
            hint = "remove it here: a capability is a label, not a file"
            yield Diagnostic(common.INVALID_VALUE, package.at(*route), message, hint)


def _check_dependency_ids(package: PackSource) -> Iterator[Diagnostic]:
    own, seen = package.pack.manifest["id"], set()
    for route, dependency in mappings_at(package.fields, "dependencies"):
        name = as_text(dependency.get("id"))
        if package.is_sound(*route, "id") and (name == own or name in seen):
            message = "a package cannot depend on itself" if name == own else f"{quote(name)} is a dependency already"
            yield Diagnostic(common.INVALID_VALUE, package.at(*route, "id"), message, "remove this entry")
        seen.add(name)
