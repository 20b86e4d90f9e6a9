"""Keeps the import paths of seraph-kit 0.1 working. An old path gives the very module that its new path gives."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

RENAMED_PACKAGES = {
    "seraph_conformance.host": "seraph_conformance.amadeus_host",
    "seraph_conformance.runner": "seraph_conformance.amadeus_runner",
    "seraph_conformance.seraph": "seraph_conformance.seraph_host",
}


def _new_name(name: str) -> str | None:
    for old, new in RENAMED_PACKAGES.items():
        if name == old or name.startswith(f"{old}."):
            return new + name.removeprefix(old)
    return None


class _AliasImporter(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object, target: object = None) -> ModuleSpec | None:
        new_name = _new_name(fullname)
        if new_name is None or find_spec(new_name) is None:
            return None
        return ModuleSpec(fullname, self, loader_state=new_name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        # `import` returns whatever it finds in `sys.modules` afterwards.
        sys.modules[module.__name__] = import_module(module.__spec__.loader_state)


_IMPORTER = _AliasImporter()


def install() -> None:
    """Go ahead of every other importer, which would load a second copy of a submodule under its old name."""
    sys.meta_path[:] = [_IMPORTER, *(finder for finder in sys.meta_path if finder is not _IMPORTER)]
