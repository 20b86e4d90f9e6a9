"""Every known release of Seraph, each as its few differences from the default. See docs/seraph-releases.md."""

from functools import cache
from types import MappingProxyType

from seraph_validator.dialects.seraph.model.versions import is_before
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE, Release
from seraph_validator.dialects.seraph.releases.signatures import Tool

_TOOLS, _TYPES = DEFAULT_RELEASE.tools, DEFAULT_RELEASE.types
_PATCH_TOOLS = ("preview_workspace_patch", "apply_workspace_patch")
# One of them has two names in Seraph's sources.
_WORK_BOARD = ("show", "heartbeat", "comment", "block", "request_review", "request_completion", "completion_request")
_WORKER_TOOL = Tool(
    "Reports on a task of the work board.",
    "high",
    ("work_board_worker",),
    None,
    only_while="a worker has a task of the work board, and the assistant never has it",
)

_FIRST_WITH_PACKAGES = DEFAULT_RELEASE._replace(
    versions=("2026.4.10",),
    lacks_manifest_keys=(
        ("governance",),
        ("permissions", "data_access"),
        ("permissions", "mutation_rights"),
        ("permissions", "audit_events"),
    ),
    checks_empty_boundaries=False,
    refuses_local_servers=False,
    tools=MappingProxyType(
        {name: tool for name, tool in _TOOLS.items() if name not in _PATCH_TOOLS}
        | {name: _TOOLS[name].changed("file_path", forms=("workspace path",)) for name in ("read_file", "write_file")}
        | {
            name: _TOOLS[name].changed("args_json", forms=("program arguments",))
            for name in ("run_command", "start_process")
        }
        | {
            "get_secret": _TOOLS["get_secret"]._replace(purpose="Returns a secret.", boundaries=("secret_read",)),
            "get_secret_ref": _TOOLS["get_secret_ref"].without(
                "tool_name", "field_name", "destination_url", "purpose", "one_time"
            ),
            "http_request": _TOOLS["http_request"]._replace(risk="high", boundaries=("unknown",)),
        }
    ),
    types=MappingProxyType(
        {key: row._replace(implied_boundary=None) for key, row in _TYPES.items()}
        | {"memory_providers": _TYPES["memory_providers"]._replace(unread_fields=("quality_declaration",))}
    ),
)
_WITHOUT_PACKAGES = _FIRST_WITH_PACKAGES._replace(versions=("2026.3.19",), has_packages=False)
_WITH_FORMAT_2 = DEFAULT_RELEASE._replace(
    versions=("2026.10.7", "2026.11.14", "2026.11.15", "2026.11.17", "2026.11.19", "2026.11.23"),
    has_format_2=True,
    refuses_links=True,
    tools=MappingProxyType({**_TOOLS, **{f"work_board_{name}": _WORKER_TOOL for name in _WORK_BOARD}}),
    boundaries=DEFAULT_RELEASE.boundaries.union(_WORKER_TOOL.boundaries),
)

RELEASES = (_WITHOUT_PACKAGES, _FIRST_WITH_PACKAGES, DEFAULT_RELEASE, _WITH_FORMAT_2)
"""From the oldest."""
FIRST_WITH_PACKAGES = _FIRST_WITH_PACKAGES.versions[0]
FIRST_WITH_FORMAT_2 = _WITH_FORMAT_2.versions[0]


@cache
def release_for(version: str | None) -> Release:
    """The release whose rules judge a package for this version: the newest that is not after it."""
    if version is None:
        return DEFAULT_RELEASE
    return next((each for each in reversed(RELEASES) if not is_before(version, each.versions[0])), RELEASES[0])


def is_known(version: str) -> bool:
    """Whether the rules of a version were seen, and not just carried forward from an earlier one."""
    release = release_for(version)
    return not release.has_packages or not is_before(release.versions[-1], version)
