"""flit packs the whole of one package."""

from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.wheels import PlacedText
from seraph_validator.dialects.amadeus.wheels.backends import (
    BuildFails,
    Project,
    relative,
    require_known,
    rooted,
    strings,
)

NAME = "flit"
TABLE = "[tool.flit"


def select(project: Project) -> dict[str, str]:
    project.require_described_files()
    require_known(project.table("tool", "flit"), ("module", "sdist"), "tool.flit")
    fields = project.table("project")
    if "description" not in fields and "description" not in strings(fields, "dynamic"):
        raise BuildFails("it needs a description", "add `description` under `[project]`")
    top, path = _module(project)
    return rooted(top, (name for name in project.walk(path) if not name.endswith(".pyc")))


def _module(project: Project) -> tuple[str, str]:
    """The folder that becomes the top of the wheel, and the package or module in it."""
    name = str(project.table("tool", "flit", "module").get("name", project.name.replace("-", "_")))
    path = relative(name.replace(".", "/"))
    candidates = [(top, f"{top}/{path}{suffix}".lstrip("/")) for top in ("", "src") for suffix in ("", ".py")]
    found = [(top, each) for top, each in candidates if project.kind(each)]
    if len(found) != 1:
        cause = f"it needs one package named {quote(name)}, and finds {len(found) or 'none'}"
        raise BuildFails(cause, "give the package's name as `name` under `[tool.flit.module]`")
    return found[0]


def dynamic_version(project: Project) -> PlacedText | None:
    return project.version_in(f"{_module(project)[1]}/__init__.py")


def remedy(directory: str) -> str:
    return f'write `name = "{directory.rpartition("/")[2]}"` under `[tool.flit.module]`'
