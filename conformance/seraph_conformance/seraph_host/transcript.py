"""Shows a test's requests and responses, less whatever belongs to the host's operator."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from seraph_conformance.core import Exchange
from seraph_conformance.core.evidence import MASK
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.connection import NOT_JSON, HttpResponse
from seraph_conformance.seraph_host.models import Connector, Extension, Validation
from seraph_conformance.seraph_host.sample_packages import RUN_PREFIX

_MINIMAL = {"extension", *Extension.model_fields, *Validation.model_fields, *Connector.model_fields}
_LISTINGS = {"extensions", "skills", "workflows", "servers", "items", "load_errors"}
_NAMES = ("id", "name", "extension_id", "tool_name", "title", "source", "package_path")
_PRIVATE = ("config", "headers")
_PRIVATE_IN_TEXT = re.compile(r"""(["'](?:config|headers|url)["']\s*:).*""", re.DOTALL)
# The last two parts of an absolute path are kept. The bounds keep the search linear in a long text.
_FOLDERS = re.compile(r"(?<![\w:/.-])(?!/api/)(?:/[\w.@+~-]{1,255}){1,30}(?=(?:/[\w.@+~-]{1,255}){2})")


def exchanges(host: HostClient) -> Iterator[Exchange]:
    last_files = ""
    for response in host.history:
        if response.request.package_files not in ("", last_files):
            last_files = response.request.package_files
            yield Exchange("The files of the package that the next request names", last_files)
        title = f"{response.request} -> {response.status}"
        yield Exchange(title, response.request.body, _shown(response, host.created_packages), response.seconds)
    for request in host.unanswered:
        yield Exchange(f"{request} -> no answer", request.body)


def _shown(response: HttpResponse, own_ids: Collection[str]) -> object:
    try:
        if isinstance(response.json, list):
            return _listing(response.json, own_ids)
        if response.json is not NOT_JSON:
            return _redacted(response.json, own_ids, filtering=not response.request.path.endswith("/validate"))
    except RecursionError:
        pass
    return _without_host_folders(_PRIVATE_IN_TEXT.sub(rf"\1 {MASK}", response.text))


def _redacted(value: Any, own_ids: Collection[str], filtering: bool = False) -> Any:
    if isinstance(value, str):
        return _without_host_folders(value)
    if isinstance(value, list):
        return [_redacted(item, own_ids) for item in value]
    if not isinstance(value, dict):
        return value
    is_ours = RUN_PREFIX.match(str(value.get("id")))
    shown: dict[str, Any] = {}
    # The minimal fields come first, since a long text is cut in the middle.
    for key in sorted(value, key=lambda key: key not in _MINIMAL):
        if key in _PRIVATE and value[key] and not is_ours:
            shown[key] = MASK
        elif filtering and key in _LISTINGS and isinstance(value[key], list):
            shown[key] = _listing(value[key], own_ids)
        else:
            shown[key] = _redacted(value[key], own_ids)
    return shown


def _listing(entries: list[Any], own_ids: Collection[str]) -> list[Any]:
    shown = [_redacted(entry, own_ids) for entry in entries if _is_about_us(entry, own_ids)]
    if others := len(entries) - len(shown):
        shown.append(f"({others} not about this test's packages, left out)")
    return shown


def _is_about_us(entry: Any, own_ids: Collection[str]) -> bool:
    names = [str(entry.get(key)) for key in _NAMES] if isinstance(entry, dict) else []
    return any(RUN_PREFIX.search(name) or name in own_ids for name in names)


def _without_host_folders(text: str) -> str:
    return _FOLDERS.sub("...", text)
