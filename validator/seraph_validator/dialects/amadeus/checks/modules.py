"""Whether the Python modules that a manifest names are in the package. Nothing is imported."""

import re
import sys
from collections.abc import Iterator
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.core.files import Files, join
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import SDK_MODULE
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.dialects.amadeus.rules.archives import ENTRY_OUTSIDE_PACKAGE

_MODULE_SUFFIXES = (".py", ".pyc", ".pyd", ".so")


def module_file(files: Files, folder: str, parts: list[str]) -> str | None:
    """The file that defines a module below `folder`. For a package that is `__init__.py`, or the folder without one."""
    for index, part in enumerate(parts):
        listing = files.listing(folder)
        own = [name for name in listing if name.partition(".")[0] == part and name.endswith(_MODULE_SUFFIXES)]
        is_folder = listing.get(part) in ("folder", "link")
        if own and index == len(parts) - 1 and not (is_folder and "__init__.py" in files.listing(join(folder, part))):
            return join(folder, min(own, key=len))
        if not is_folder:
            return None
        folder = join(folder, part)
    return join(folder, "__init__.py") if "__init__.py" in files.listing(folder) else folder


def module_to_run(server: dict[str, Any]) -> tuple[int, str] | None:
    """The index in `args` and the name of the module that `${python} -m` runs."""
    arguments = server.get("args", []) if server.get("command") == "${python}" else []
    for index, argument in enumerate(arguments[:-1]):
        if argument == "-m":
            return (index + 1, arguments[index + 1]) if arguments[index + 1] else None
        if not (argument or "").startswith("-") or argument == "-c":
            break
    return None


def is_runnable(files: Files, folder: str, module: str) -> bool:
    """Whether `python -m` finds something to run."""
    parts = module.split(".")
    found = module_file(files, folder, parts) or ""
    is_plain_module = found.endswith(_MODULE_SUFFIXES) and not found.endswith("__init__.py")
    return is_plain_module or module_file(files, folder, [*parts, "__main__"]) is not None


def check_entry(manifest: Manifest, *, for_host: bool) -> Iterator[Diagnostic]:
    entry, layout = manifest.runtime("entry"), manifest.layout
    if not entry or layout.form == "zip":
        return
    module, _, attribute = entry.partition(":")
    top, *inner = module.split(".")
    name, files, place = manifest.import_name, manifest.context.files, manifest.at("runtime", "entry")
    is_built = layout.has_wheel
    is_required = is_built or (for_host and layout.form == "folder")
    has_code = any(child.endswith(_MODULE_SUFFIXES) for child in files.listing(layout.directory))
    if is_built and not name.isidentifier():
        return  # reported with the layout
    if top != name and (is_required or has_code or top in files.listing("")):
        message = f"the entry is in the module {quote(top)}, but the manifest lies in the folder {quote(name)}"
        hint = "the manifest belongs directly inside the import package that holds the entry; make the two names equal"
        yield Diagnostic(ENTRY_OUTSIDE_PACKAGE, place, message, hint, severity=None if is_required else "warning")
        return
    file = module_file(files, layout.directory, inner)
    if not has_code and not is_built and not (inner and file):
        if layout.form == "folder":
            message = f"the folder holds no Python code, so the entry {quote(entry)} was not checked"
            hint = f"keep the manifest inside the import package {quote(top)}, or check the wheel"
            yield Diagnostic(rules.NO_CODE, place, message, hint)
    elif not file or not file.endswith(_MODULE_SUFFIXES):
        message = f"the entry's module {quote(module)} is not in the package, so the Runner cannot start"
        expected = "/".join([top, *inner]) + (".py" if inner else "/__init__.py")
        yield Diagnostic(rules.MISSING_MODULE, place, message, f"create {quote(expected)}, or correct `runtime.entry`")
    elif file.endswith(".py") and not _may_define(files, file, attribute.partition(".")[0]):
        message = f"{quote(file)} never mentions {quote(attribute.partition('.')[0])}, so the Runner cannot load it"
        yield Diagnostic(rules.MISSING_MODULE, place, message, "define it there, or correct `runtime.entry`")


def _may_define(files: Files, file: str, name: str) -> bool:
    try:
        source = files.read(file)
    except ReadError:
        return True
    return re.search(rb"\b%s\b|import +\*|__getattr__|globals\(\)" % name.encode(), source) is not None


def check_server_modules(manifest: Manifest, *, has_dependencies: bool) -> Iterator[Diagnostic]:
    """For a wheel or a project, where everything that the environment will hold is known."""
    files, site = manifest.context.files, manifest.layout.directory.rpartition("/")[0]
    for route, server in manifest.contributions("mcp_server"):
        index, module = module_to_run(server) or (0, "")
        top = module.partition(".")[0]
        may_be_elsewhere = has_dependencies or top in sys.stdlib_module_names or top == SDK_MODULE
        if not top.isidentifier() or (may_be_elsewhere and top != manifest.import_name) or "${" in module:
            continue
        if not is_runnable(files, site, module):
            is_package = module_file(files, site, module.split(".")) is not None
            reason = "it has no `__main__.py`" if is_package else "it is not in the package"
            message = f"`-m` cannot run {quote(module)}: {reason}"
            hint = "add the module, or correct its name"
            yield Diagnostic(rules.MISSING_MODULE, manifest.at(*route, "args", index), message, hint)
