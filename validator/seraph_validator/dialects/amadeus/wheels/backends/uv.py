"""uv's back end packs whole packages, less what its patterns exclude."""

import re

from seraph_validator.core.files import join
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.wheels import PlacedText
from seraph_validator.dialects.amadeus.wheels.backends import (
    PATTERN_COST,
    BuildFails,
    Project,
    Unpredictable,
    matches,
    relative,
    require_known,
    rooted,
    strings,
)

NAME = "uv"
TABLE = "[tool.uv.build-backend"

_KNOWN = ("module-root", "module-name", "source-include", "source-exclude", "wheel-exclude")


def select(project: Project) -> dict[str, str]:
    project.require_described_files()
    settings = project.table("tool", "uv", "build-backend")
    require_known(settings, _KNOWN, "tool.uv.build-backend")
    top = relative(settings.get("module-root", "src"))
    modules = settings.get("module-name", re.sub(r"[-_.]+", "_", project.name).lower())
    names: list[str] = []
    for module in [modules] if isinstance(modules, str) else strings(settings, "module-name"):
        folder = join(top, relative(module.replace(".", "/")))
        if not project.kind(f"{folder}/__init__.py"):
            remedy = "create it, or set `module-name` and `module-root` under `[tool.uv.build-backend]`"
            raise BuildFails(f"it expects {quote(f'{folder}/__init__.py')}", remedy)
        names += project.walk(folder)
    patterns = ["*.pyc", "*.pyo", *strings(settings, "source-exclude"), *strings(settings, "wheel-exclude")]
    for pattern in patterns:
        project.spend(PATTERN_COST + len(names))
        # A pattern holds at any depth, and covers what is in a folder.
        excluded = {name for name in names if matches(name, f"**/{relative(pattern)}/**")}
        if excluded and pattern.startswith("/"):
            raise Unpredictable(f"the anchored pattern {quote(pattern)} may or may not apply")
        names = [name for name in names if name not in excluded]
    return rooted(top, names)


def dynamic_version(project: Project) -> PlacedText | None:
    raise BuildFails("it takes no dynamic version", "write `version` under `[project]`")


def remedy(directory: str) -> str:
    return f"under `[tool.uv.build-backend]`, name {quote(directory)} by `module-name`, and exclude none of its files"
