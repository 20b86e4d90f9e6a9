"""Dependencies, which Seraph resolves at review among the packages that the operator has reviewed."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.values import mappings_at
from seraph_validator.core.wording import quote
from seraph_validator.dialects.base import TreePackage
from seraph_validator.dialects.seraph.checks.facts import TreeDiagnostics
from seraph_validator.dialects.seraph.format2.manifest import PackSource
from seraph_validator.dialects.seraph.format2.model import content_digest, normalise_dependency
from seraph_validator.dialects.seraph.model.versions import in_range
from seraph_validator.dialects.seraph.rules import format2 as rules


class Dependency(NamedTuple):
    id: str
    version: str
    digest: str
    places: dict[str, Place]
    """Where each of those three stands."""


class PackFacts(NamedTuple):
    dependencies: tuple[Dependency, ...]
    has_digest: bool


def gather_facts(package: PackSource) -> PackFacts:
    dependencies = []
    for route, fields in mappings_at(package.fields, "dependencies"):
        if package.is_sound(*route) and not package.pack.is_adapter:
            values = normalise_dependency(fields)
            dependencies.append(Dependency(**values, places={key: package.at(*route, key) for key in values}))
    return PackFacts(tuple(dependencies), package.pack.has_digest and package.source.loads)


def check_dependencies(packs: Sequence[TreePackage]) -> TreeDiagnostics:
    wanted = {dependency.id for each in packs for dependency in each.summary.facts.dependencies}
    known: dict[str, dict[str | None, str]] = {}
    for each in packs:
        if each.summary.id and each.summary.id in wanted:
            known.setdefault(each.summary.id, {})[_digest(each)] = each.summary.version or ""
    for package in packs:
        for dependency in () if package.installed else package.summary.facts.dependencies:
            for diagnostic in _check(dependency, known.get(dependency.id, {})):
                yield package, diagnostic


def _check(dependency: Dependency, versions: dict[str | None, str]) -> Iterator[Diagnostic]:
    """`versions` has those of the packages with that id, by digest. One without a digest has its own error."""
    name, places = quote(dependency.id), dependency.places
    if not versions:
        message = f"no format 2 package here has the id {name}, and review refuses a dependency that it does not know"
        hint = "validate the two together, or name the other with `--installed`; operators must review it first"
        yield Diagnostic(rules.UNMET_DEPENDENCY, places["id"], message, hint)
    elif version := versions.get(dependency.digest):
        if dependency.version != "*" and not in_range(version, dependency.version):
            message = f"the digest pins {name} at {quote(version)}, which is outside this range, so review refuses it"
            yield Diagnostic(rules.UNMET_DEPENDENCY, places["version"], message, "widen the range", severity="error")
    elif None not in versions:
        message = f"this is not the digest of {name} as it is here, and review accepts only that exact content"
        hint = f"to depend on the one here, write `{next(iter(versions))}`"
        yield Diagnostic(rules.UNMET_DEPENDENCY, places["digest"], message, hint)


def _digest(package: TreePackage) -> str | None:
    if not package.summary.facts.has_digest:
        return None
    context, manifest = package.context, package.location.manifest
    try:
        return content_digest(context.files, manifest, read_yaml(context.text(manifest)).value)
    except ReadError:
        return None
