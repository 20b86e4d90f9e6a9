"""What a wheel installs, or a project's wheel would: names that are taken, and files that no wheel may hold."""

from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.archives import check_packed_names
from seraph_validator.dialects.amadeus.checks.code.modules import module_to_run
from seraph_validator.dialects.amadeus.model.environment import NOT_ON_WINDOWS, PREINSTALLED, STANDARD_LIBRARY
from seraph_validator.dialects.amadeus.model.installed import SitePackages
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, SDK_MODULE
from seraph_validator.dialects.amadeus.rules import archives as rules

_START_UP_HOOKS = ("sitecustomize", "usercustomize")
_RENAME = "rename the import package, in the entry point and the manifest too"


def check_top_level_names(manifest: Manifest) -> Iterator[Diagnostic]:
    """For a `python` runtime, whose files join an environment."""
    site = manifest.installed
    for name, kind in site.listing("").items():
        module, is_root = name.removesuffix(".py"), name == site.directory
        place = Place(manifest.layout.manifest if is_root else site.source(name))
        if module in _START_UP_HOOKS:
            message = f"the wheel installs {quote(name)}, which Python runs at every start-up"
            yield Diagnostic(rules.SHADOWING_MODULE, place, message, "leave it out of the wheel")
        elif module.casefold() in PREINSTALLED:
            what = "the SDK" if module.casefold() == SDK_MODULE else "pip"
            message = f"the Host's environment has {what} under the name {quote(module)}, so this one is never used"
            if is_root:
                yield Diagnostic(rules.TAKEN_NAME, place, f"{message}, and the install fails", _RENAME)
            else:
                yield Diagnostic(rules.SHADOWING_MODULE, place, message, "leave it out of the wheel")
        elif module in STANDARD_LIBRARY and (kind == "folder" or module != name):
            message = f"the standard library has a module {quote(module)}, which Python imports instead of this one"
            is_fatal = is_root and module not in NOT_ON_WINDOWS and _is_imported(manifest)
            hint = _RENAME if is_root else "rename it, or move it into the import package"
            yield Diagnostic(rules.TAKEN_NAME, place, message, hint, severity=None if is_fatal else "warning")


def _is_imported(manifest: Manifest) -> bool:
    started = [module_to_run(server) or (0, "") for _, server in manifest.contributions("mcp_server")]
    return bool(manifest.runtime("entry")) or any(name.split(".")[0] == manifest.import_name for _, name in started)


def check_packed_files(manifest: Manifest, site: SitePackages) -> Iterator[Diagnostic]:
    """For a project: what the Host's check would say about the members of its wheel."""
    name = site.directory
    if not (name.isidentifier() and name.isascii()):
        message = f"the manifest's folder becomes an import package, and {quote(name)} is not an ASCII identifier"
        hint = "rename the folder, with `_` for `-`"
        yield Diagnostic(rules.ARCHIVE_LAYOUT, Place(manifest.layout.manifest), message, hint)
    for diagnostic in _packing_errors(site):
        if site.is_guess:
            diagnostic = diagnostic._replace(
                severity="warning", hint=f"{diagnostic.hint}, unless the build excludes it"
            )
        yield diagnostic


def _packing_errors(site: SitePackages) -> Iterator[Diagnostic]:
    others = (path for path in site.sources if path.rpartition("/")[2] == MANIFEST and path != site.path(MANIFEST))
    # A guess takes in all of `src`, where other packages may lie.
    if other := next((path for path in others if not site.is_guess or path.startswith(f"{site.directory}/")), None):
        message = "a wheel may hold one manifest, and this would be a second"
        yield Diagnostic(rules.ARCHIVE_LAYOUT, Place(site.source(other)), message, "move it out, or rename it")
    yield from check_packed_names(site)
