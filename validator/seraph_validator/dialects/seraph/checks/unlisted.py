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
_LOOKS_SET_ASIDE = "it looks set aside"


def doubts_about(package: PackageSource, type_key: str, names: list[str]) -> dict[str, str]:
    """Why not to list each. Those left out are sound and finished, and need nothing more of the manifest."""
    context, release, manifest, listed = package
    row = release.types[type_key]
    # A connector reaches out to something, or runs by itself, whatever the permissions say.
    if row.is_connector:
        return dict.fromkeys(names, "it is a connection that users must set up")
    if manifest.model.signature:
        return dict.fromkeys(names, "the package is signed")
    # Findings in these files are not the package's.
    apart = Context(context.root, context.options, lambda: nullcontext(context.files))
    # A name in a comment of the manifest was taken off the list on purpose.
    mentioned = set(re.findall(r"[\w.-]+", manifest.document.text.content))
    sources, doubts, room = [], {}, _JUDGED_BYTES
    for name in names:
        base = name.removeprefix(f"{row.root}/")
        is_plain = re.fullmatch(rf"[\w-]+{re.escape(row.suffix)}", base) and not _SET_ASIDE.search(
            file_stem(base).lower()
        )
        if not is_plain or base in mentioned:
            doubts[name] = _LOOKS_SET_ASIDE
        elif (room := room - max(context.files.size(name), _LEAST_BYTES)) < 0:
            doubts[name] = "the unlisted files are too large to read at once"
        else:
            sources.append(read_contribution(apart, manifest, Listing(type_key, name, 0), checks_for(row)))
    holders = Counter(each.model.name for each in (*listed, *sources) if each.type is row)
    for each in sources:
        if doubt := _doubt(package, each, shares_name=holders[each.model.name] > 1):
            doubts[each.path] = doubt
    return doubts


def _doubt(package: PackageSource, source: ContributionSource, *, shares_name: bool) -> str | None:
    if source.diagnostics:
        return "it has a mistake, which is shown once it is listed"
    if shares_name:
        return "another file has the same `name`"
    if source.fields.get("enabled") is False or source.fields.get("draft"):
        return _LOOKS_SET_ASIDE
    if "steps" in source.fields and source.type.key == "skills":
        return "it has `steps`, and a workflow belongs in `workflows/`"
    granted = package.manifest.model.permissions.granted()
    return None if all(need.grant in granted for need in source.model.needs) else "it needs a new permission"
