"""The stages in which a format 2 package is judged. The dialect's check.py chooses between the two entries."""

from collections.abc import Iterator
from itertools import islice

from seraph_validator.core.context import Context
from seraph_validator.core.credential_search import check_shipped_files
from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.dialects.base import Summary
from seraph_validator.dialects.seraph.format2 import contents, folder
from seraph_validator.dialects.seraph.format2.adapter import check_adapter
from seraph_validator.dialects.seraph.format2.dependencies import gather_facts
from seraph_validator.dialects.seraph.format2.manifest import PackSource, read_pack
from seraph_validator.dialects.seraph.format2.model import Pack
from seraph_validator.dialects.seraph.format2.review import check_review, with_digest
from seraph_validator.dialects.seraph.model.versions import in_range
from seraph_validator.dialects.seraph.reading.manifest import RANGE, outside_range
from seraph_validator.dialects.seraph.reading.source import ManifestSource
from seraph_validator.dialects.seraph.rules.contributions import LITERAL_CREDENTIAL


def check_all(context: Context, source: ManifestSource) -> tuple[Summary, Pack | None]:
    package = read_pack(context, source)
    forbidden, sources = _scan(package), contents.read_contents(package)
    steps = tuple((each.path, tool) for each in sources for _, tool in contents.steps_of(each))
    package = package._replace(pack=package.pack._replace(steps=steps, has_digest=not forbidden))
    context.report_all(with_digest(package, each) for each in source.diagnostics)
    adapter = list(check_adapter(package)) if package.pack.is_adapter else []
    # Seraph checks an adapter's files twice, by two sets of rules. To an author that is one mistake.
    of_files = [*forbidden, *folder.check_listed_files(package)]
    places = {diagnostic.place for diagnostic in of_files}
    once = {(each.place, each.message): each for each in reversed(adapter) if each.place not in places}
    context.report_all((*of_files, *reversed(once.values())))
    context.report_all(_check_compatibility(package))
    context.report_all(contents.check_contents(package, sources))
    context.report_all(check_review(package))
    hint = "remove it, and revoke it if it was shared; `authority.secrets` takes only the names of secrets"
    explained = [diagnostic.place for diagnostic in source.diagnostics]
    context.report_all(check_shipped_files(context, "", LITERAL_CREDENTIAL, hint, explained))
    return _result(package)


def check_as_seraph(context: Context, source: ManifestSource) -> tuple[Summary, Pack | None]:
    """Seraph's script stops at a manifest that does not load, and reports only an adapter's first failure."""
    package = read_pack(context, source)
    context.report_all(source.diagnostics)
    if source.loads:
        context.report_all(forbidden := _scan(package))
        package = package._replace(pack=package.pack._replace(has_digest=not forbidden))
        if package.pack.is_adapter:
            context.report_all(islice(check_adapter(package), 1))
        context.report_all(folder.check_listed_files(package))
        context.report_all(_check_compatibility(package))
    return _result(package)


def summarise(context: Context, source: ManifestSource) -> Summary:
    """For a package that is refused as a whole."""
    return _result(read_pack(context, source))[0]._replace(facts=None)


def _scan(package: PackSource) -> list[Diagnostic]:
    try:
        return list(folder.check_folder(package))
    except ReadError as error:
        return [error.diagnostic.with_upstream(folder.PHASE)]


def _check_compatibility(package: PackSource) -> Iterator[Diagnostic]:
    """Only against a version that was named."""
    version, written = package.context.options.seraph_version, package.pack.manifest["compatibility"]["seraph"]
    if version and package.is_sound(*RANGE) and not in_range(version, written):
        yield outside_range(package.source, version, written)


def _result(package: PackSource) -> tuple[Summary, Pack | None]:
    pack, loads = package.pack, package.source.loads
    identifier, version, name = (pack.manifest[key] or None for key in ("id", "version", "display_name"))
    report = {"manifest": pack.manifest if loads else None, "references": sorted(pack.paths)}
    summary = Summary(identifier, version, name, facts=gather_facts(package), upstream_details=report)
    return summary, pack if loads else None
