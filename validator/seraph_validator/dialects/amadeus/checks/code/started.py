"""What a Host starts: the entry, and each server's module or script. It must be there, compile and import."""

import re
from collections.abc import Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.files import kind
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.code.imports import ImportWalk
from seraph_validator.dialects.amadeus.checks.code.modules import (
    SUFFIXES,
    Module,
    is_package,
    module_file,
    module_to_run,
    script_to_run,
)
from seraph_validator.dialects.amadeus.checks.distribution import Dependency
from seraph_validator.dialects.amadeus.checks.paths import not_installed
from seraph_validator.dialects.amadeus.model.environment import PREINSTALLED, STANDARD_LIBRARY
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX, PYTHON
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.amadeus.rules.archives import ENTRY_OUTSIDE_PACKAGE
from seraph_validator.results import Severity


def check_started_code(
    manifest: Manifest, dependencies: list[Dependency] | None, *, for_host: bool
) -> Iterator[Diagnostic]:
    """`dependencies` is None where they are not known, as for a bare folder."""
    walk = ImportWalk(manifest, dependencies, for_host=for_host)
    if entry := manifest.runtime("entry"):
        yield from _check_entry(manifest, entry, walk, for_host=for_host)
    has_dependencies = dependencies is None or any(each.is_effective and not each.is_sdk for each in dependencies)
    for route, server in manifest.contributions("mcp_server"):
        has_search_path = "PYTHONPATH" in server.get("env", ())
        walk.has_search_path |= has_search_path
        yield from _check_bare_python(manifest, route, server)
        yield from _check_script(manifest, route, server, walk)
        if found := module_to_run(server):
            at, may_be_elsewhere = (*route, "args", found[0]), has_dependencies or has_search_path
            yield from _check_module(manifest, at, found[1], walk, may_be_elsewhere)
    yield from walk.findings()


def _check_entry(manifest: Manifest, entry: str, walk: ImportWalk, *, for_host: bool) -> Iterator[Diagnostic]:
    module, _, attribute = entry.partition(":")
    top, *inner = module.split(".")
    layout, site = manifest.layout, manifest.installed
    name, place = manifest.import_name, manifest.at("runtime", "entry")
    is_required = layout.has_wheel or (for_host and layout.form == "folder")
    has_code = any(child.endswith(SUFFIXES) for child in site.listing(site.directory))
    if layout.has_wheel and not name.isidentifier():
        return  # reported with the layout
    if top != name and (is_required or has_code or top in site.listing("")):
        message = f"the entry is in the module {quote(top)}, but the manifest lies in the folder {quote(name)}"
        hint = "the manifest belongs directly inside the import package that holds the entry; make the two names equal"
        yield Diagnostic(ENTRY_OUTSIDE_PACKAGE, place, message, hint, severity=None if is_required else "warning")
        return
    file = module_file(site, site.directory, inner)
    severity: Severity | None = None if layout.has_wheel else "warning"
    if not has_code and not layout.has_wheel and not (inner and file):
        if layout.form == "folder":
            message = f"the folder holds no Python code, so the entry {quote(entry)} was not checked"
            hint = f"keep the manifest inside the import package {quote(top)}, or check the wheel"
            yield Diagnostic(rules.NO_CODE, place, message, hint)
    elif not file or not file.endswith(SUFFIXES):
        message = f"the entry's module {quote(module)} is not in the package, so the Runner cannot start"
        path = "/".join([top, *inner])
        hint = f"create {quote(path + ('.py' if inner else '/__init__.py'))}, or correct `runtime.entry`"
        missing = Diagnostic(rules.MISSING_MODULE, place, message, hint, severity=severity)
        yield from not_installed(manifest, missing, f"{path}.py", f"{path}/__init__.py")
    else:
        walk.start_dotted(module)
        first, source = attribute.partition(".")[0], walk.source(file)
        if source and not source.may_define(first) and module_file(site, site.directory, [*inner, first]) is None:
            message = f"{quote(site.source(file))} does not define {quote(first)}, so the Runner cannot load it"
            hint = "define it there, or correct `runtime.entry`"
            yield Diagnostic(rules.MISSING_MODULE, place, message, hint, severity=severity)


def _check_bare_python(manifest: Manifest, route: Route, server: dict[str, Any]) -> Iterator[Diagnostic]:
    has_only_flags = all(re.fullmatch("-[bBdEiIOPqsSuv]*", argument or "") for argument in server.get("args", ()))
    if server.get("command") == PYTHON and has_only_flags and not manifest.has_reported_error(*route):
        message = "`${python}` is given nothing to run, so no server starts"
        hint = 'name the server in `args`, as `["-m", "MODULE"]` or `["${package}/server.py"]`'
        yield Diagnostic(rules.EMPTY_SERVER, manifest.at(*route, "command"), message, hint)


def _check_not_empty(manifest: Manifest, route: Route, modules: list[Module], walk: ImportWalk) -> Iterator[Diagnostic]:
    """The packages above a module count too, since importing one of them may start the server."""
    sources = [walk.source(module.file) for module in modules if module.file.endswith(SUFFIXES)]
    if sources and all(source and source.is_inert() for source in sources):
        message = f"{quote(manifest.installed.source(modules[-1].file))} has no code to run, so no server starts"
        yield Diagnostic(rules.EMPTY_SERVER, manifest.at(*route), message, "write the server there, or name its file")


def _check_script(manifest: Manifest, route: Route, server: dict[str, Any], walk: ImportWalk) -> Iterator[Diagnostic]:
    """One that is missing has been reported with the server's other files."""
    script, sees_folder = script_to_run(server) or ("", False)
    file = manifest.installed.path(script.removeprefix(PACKAGE_PREFIX))
    if script.startswith(PACKAGE_PREFIX) and kind(manifest.installed, file) == "file":
        module = Module(file, 0, file.rpartition("/")[0] if sees_folder else None, is_main=True)
        walk.start(module)
        field = "command" if script == server["command"] else "args"
        yield from _check_not_empty(manifest, (*route, field), [module], walk)


def _check_module(
    manifest: Manifest, route: Route, module: str, walk: ImportWalk, may_be_elsewhere: bool
) -> Iterator[Diagnostic]:
    site, (top, *inner) = manifest.installed, module.split(".")
    if "${" in module or " " in module:  # known only later, or reported as shell syntax
        return
    if manifest.layout.has_wheel:
        folder, parts = "", [top, *inner]
        is_ours = top == site.directory or module_file(site, "", [top]) is not None
        if not is_ours and top.isidentifier() and (may_be_elsewhere or top in STANDARD_LIBRARY or top in PREINSTALLED):
            return
    elif top == manifest.import_name:
        folder, parts = site.directory, inner
    else:
        return  # a bare folder does not say what its environment will hold
    file = module_file(site, folder, parts)
    if file is not None and not is_package(file):
        yield from _check_not_empty(manifest, route, walk.start_dotted(module, is_main=True), walk)
    elif module_file(site, folder, [*parts, "__main__"]):
        yield from _check_not_empty(manifest, route, walk.start_dotted(f"{module}.__main__", is_main=True), walk)
    elif manifest.layout.has_wheel:
        reason = "it is not in the package" if file is None else "it has no `__main__.py`"
        message, hint = f"`-m` cannot run {quote(module)}: {reason}", "add the module, or correct its name"
        missing, path = Diagnostic(rules.MISSING_MODULE, manifest.at(*route), message, hint), "/".join(parts)
        yield from not_installed(manifest, missing, f"{path}.py", f"{path}/__main__.py")
