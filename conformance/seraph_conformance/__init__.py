"""The conformance kit: `pytest -p seraph_conformance`.

There is no `pytest11` entry point, so other pytest runs in the same environment are untouched.
"""

from __future__ import annotations

import sys
from importlib.util import find_spec
from typing import TYPE_CHECKING

from seraph_conformance import aliases

if TYPE_CHECKING:
    import pytest

__all__: list[str] = []

_EXTRA_MODULES = ["fastapi", "httpx", "hypothesis", "jinja2", "psutil", "pydantic", "pytest", "uvicorn"]
if sys.platform == "win32":
    _EXTRA_MODULES += ["mslex"]

aliases.install()


def _missing_extra() -> str | None:
    """What to tell somebody who installed the validator alone."""
    missing = [name for name in _EXTRA_MODULES if find_spec(name) is None]
    if not missing:
        return None
    return (
        f"seraph_conformance needs the `conformance` extra (missing: {', '.join(missing)}). "
        'Install it with: pip install "seraph-kit[conformance]", or from a clone: pip install ".[conformance]"'
    )


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    import pytest

    if advice := _missing_extra():
        raise pytest.UsageError(advice)
    aliases.install()  # Again, since each pytest run puts an importer of its own first.
    pluginmanager.import_plugin("seraph_conformance.plugin")
