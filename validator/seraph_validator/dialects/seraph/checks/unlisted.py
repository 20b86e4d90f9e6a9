"""Which unlisted files `--fix` may list. Listing one makes Seraph load it, so any doubt leaves that to the author."""

import re
from collections import Counter
from contextlib import nullcontext

from seraph_validator.core import limits
from seraph_validator.core.context import Context
from seraph_validator.dialects.seraph.checks.by_type import checks_for
from seraph_validator.dialects.seraph.reading.contribution import read_contribution
from seraph_validator.dialects.seraph.reading.source import ContributionSource, Listing, PackageSource
from seraph_validator.dialects.seraph.releases.derived import file_stem

# How much of one type is read. The rest waits for a later round of fixes.
_JUDGED_BYTES, _LEAST_BYTES = limits.MIB, 512
_SET_ASIDE = re.compile(
    r"(?:^|[-_])(?:archived?|backup|bak|copy|deprecated|disabled|draft|example|new|old|orig|sample|scratch|temp|template"
    r"|test|tmp|todo|unused|v?\d+|wip)(?:[-_]|$)"
)


def safe_to_list(package: PackageSource, type_key: str, names: list[str]) -> set[str]:
    """Those that are sound and finished, and that need nothing which the manifest does not grant already."""
    context, release, manifest, listed = package
    row = release.types[type_key]
    # A connector reaches out to something, or runs by itself, whatever the permissions say.
    if row.is_connector or manifest.model.signature:
        return set()
    # Findings in these files are not the package's.
    apart = Context(context.root, context.options, lambda: nullcontext(context.files))
    # A name in a comment of the manifest was taken off the list on purpose.
    mentioned = set(re.findall(r"[\w.-]+", manifest.document.text.content))
    sources, room = [], _JUDGED_BYTES
    for name in names:
        base = name.removeprefix(f"{row.root}/")
        is_plain = re.fullmatch(rf"[\w-]+{re.escape(row.suffix)}", base) and not _SET_ASIDE.search(
            file_stem(base).lower()
        )
        if is_plain and base not in mentioned and (room := room - max(context.files.size(name), _LEAST_BYTES)) >= 0:
            sources.append(read_contribution(apart, manifest, Listing(type_key, name, 0), checks_for(row)))
    holders = Counter(each.model.name for each in (*listed, *sources) if each.type is row)
    return {each.path for each in sources if holders[each.model.name] == 1 and _is_ready(package, each)}


def _is_ready(package: PackageSource, source: ContributionSource) -> bool:
    is_off = source.fields.get("enabled") is False or source.fields.get("draft")
    granted = package.manifest.model.permissions.granted()
    return not (source.diagnostics or is_off) and all(need.grant in granted for need in source.model.needs)
