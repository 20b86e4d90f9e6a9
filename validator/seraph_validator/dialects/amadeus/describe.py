"""An Amadeus package as a reviewer sees it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from seraph_validator.core.credentials import mask
from seraph_validator.core.diagnostics import ReadError
from seraph_validator.core.files import Files, Folder, join, walk
from seraph_validator.core.files.discovery import PYPROJECT
from seraph_validator.core.values import Fields, as_mapping, as_text
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus import review
from seraph_validator.dialects.amadeus.model.kinds import KINDS, ContributionKind
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage
from seraph_validator.dialects.amadeus.model.protocol import MANIFEST, TOPIC_CAPABILITIES
from seraph_validator.dialects.amadeus.model.templates import spell, templated_strings, variables
from seraph_validator.dialects.description import (
    SET_UP_AGAIN,
    Cause,
    Description,
    Part,
    Right,
    Setting,
    address_right,
    compare_permissions,
    content_digest,
    digest_of,
    file_digests,
    secret_use,
)
from seraph_validator.dialects.ratings import Cost, Risk, tokens

_READ_BY_MODELS = (".md", ".txt")
_MCP_TOOLS = "its MCP tools, which only a running server knows: `python -m seraph_conformance try PACKAGE tools`"


def describe(package: AmadeusPackage) -> Description:
    manifest = package.manifest
    config, name = manifest.get("config", {}), manifest["display_name"]
    wrapping_causes, beside = review.wrapping(package)
    declared = list(_declared(manifest))
    required = [key for key, field in config.items() if field.get("required") and "default" not in field]
    return Description(
        dialect="amadeus",
        id=manifest["id"],
        version=manifest["version"],
        name=name if isinstance(name, str) else name.get("en") or next(iter(name.values())),
        trust=None,
        parts=parts(package),
        permissions=compare_permissions(declared, [*_causes(manifest), *wrapping_causes], _derived_kinds(manifest)),
        required_config=tuple(Setting("", key) for key in required),
        needs_approval=True,
        approval_reasons=tuple(dict.fromkeys(right.name for right in declared if right.kind == "grant")),
        digests=_digests(package),
        wrapping=(package.form, _wrapping(package) if package.layout.has_wheel else ""),
        content=content_digest(file_digests(package.files, _files(package), package.directory)),
        beside=beside,
        uncounted=_MCP_TOOLS if "mcp_server" in manifest["contributes"] else "",
    )


def _contributions(manifest: Fields) -> Iterator[tuple[str, ContributionKind, Fields]]:
    return ((name, KINDS[name], item) for name, items in manifest["contributes"].items() for item in items)


def parts(package: AmadeusPackage) -> tuple[Part, ...]:
    site, files = package.installed, _files(_as_installed(package))
    # Contributions may share files, which are read once.
    below = {path: _below(path, files) for path in {_path(item) for *_, item in _contributions(package.manifest)}}
    digests = file_digests(site, set(chain(*below.values())), site.directory)
    costs = {name: _tokens_in(site, site.path(name)) for name in digests if name.endswith(_READ_BY_MODELS)}
    found = []
    for kind_name, kind, item in _contributions(package.manifest):
        path = _path(item)
        said = {key: value for key, value in item.items() if key != "id"}
        cost = Cost(int(item.get("max_tokens", 0)))
        if kind.prompt_file:
            cost = _cost(package, join(path, kind.prompt_file), {name: costs.get(name, 0) for name in below[path]})
        digest = content_digest(said, below[path], "".join(map(digests.__getitem__, below[path])))
        after_change = SET_UP_AGAIN if kind.needs_setup else ""
        found.append(Part(kind_name, item["id"], path, _risk(kind, item), cost, digest, after_change))
    return tuple(found)


def _path(item: Fields) -> str:
    return str(item.get("path") or item.get("background", {}).get("image", ""))


def _tokens_in(files: Files, name: str) -> int:
    return sum(tokens(piece.decode(errors="replace")) for piece in files.pieces(name))


def _below(path: str, names: list[str]) -> list[str]:
    prefix = f"{path}/"
    return [name for name in names if name.startswith(prefix) or name == path]


def _risk(kind: ContributionKind, item: Fields) -> Risk:
    return kind.shape_risks.get(item.get(kind.shape_key, ""), kind.risk)


def _cost(package: AmadeusPackage, main: str, costs: dict[str, int]) -> Cost:
    """An agent always sees the name and description in `main`, and loads the rest when it uses the contribution."""
    always = 0
    if main in costs:
        with suppress(ReadError):
            document, body = package.markdown(package.installed.source(package.installed.path(main)))
            fields, costs[main] = as_mapping(document.value), tokens(body.strip())
            always = tokens(f"{as_text(fields.get('name'))}: {as_text(fields.get('description'))}")
    return Cost(always, sum(costs.values()))


def _declared(manifest: Fields) -> Iterator[Right]:
    permissions = manifest.get("permissions", {})
    disclosed = permissions.get("os", {})
    yield from (Right("grant", grant["capability"]) for grant in permissions.get("host", ()))
    yield from (Right("os_network", host) for host in disclosed.get("network", ()))
    for entry in disclosed.get("filesystem", ()):
        yield Right("os_read" if entry["access"] == "read" else "os_write", entry["path"])
    yield from (Right("os_process", name) for name in disclosed.get("process", ()))


def _derived_kinds(manifest: Fields) -> list[str]:
    """What code does with the system cannot be seen from here; without code, nothing uses it."""
    runs_code = any(_risk(kind, item) == "high" for _, kind, item in _contributions(manifest))
    return ["grant"] if runs_code else ["grant", "os_read", "os_write", "os_process"]


def _causes(manifest: Fields) -> Iterator[Cause]:
    for _, kind, item in _contributions(manifest):
        owner = f"the {kind.label} {quote(item['id'])}"
        for topic in item.get("topics", ()):
            yield Cause(Right("grant", TOPIC_CAPABILITIES[topic]), "needed", f"the topic {quote(topic)} of {owner}")
        for capability, purpose in kind.optional_grants.items():
            yield Cause(Right("grant", capability), "optional", f"{purpose} {owner}")
        if item.get("deployment") == "remote" or item.get("transport") == "http":
            yield Cause(Right("network"), "implied", owner)
        if "url" in item or "command" in item:
            yield from _server_causes(manifest, item, owner)
    for key, field in manifest.get("config", {}).items():
        if field.get("secret"):
            yield Cause(Right("secret", key), "implied", f"the setting {quote(key)}")


def _server_causes(manifest: Fields, server: Fields, owner: str) -> Iterator[Cause]:
    config = manifest.get("config", {})
    # A setting with a default stands for that default, so that changing the default changes the destination.
    defaults = {
        key: field["default"] for key, field in config.items() if "default" in field and not field.get("secret")
    }

    def filled(text: str) -> str:
        return re.sub(r"\$\{config\.(\w+)\}", lambda found: spell(defaults.get(found[1], found[0])), text)

    if "url" in server:
        destination = address_right(filled(server["url"]))
    else:
        words = [filled(word) for word in (server["command"], *server.get("args", ()))]
        environment = {name: filled(value) for name, value in sorted(server.get("env", {}).items())}
        shown = " ".join([*(f"{name}=..." for name in environment), *words])
        destination = Right("command", mask(shown), content_digest(words, environment))
        if "${" not in server["command"]:
            allows_any = "*" in manifest.get("permissions", {}).get("os", {}).get("process", ())
            yield Cause(Right("os_process", "*" if allows_any else server["command"]), "needed", owner)
    yield Cause(destination, "implied", owner)
    for _, text in templated_strings(server):
        for variable in variables(text):
            if (key := variable.config_key) and config.get(key, {}).get("secret"):
                yield Cause(secret_use(key, destination), "implied", owner)


def _as_installed(package: AmadeusPackage) -> AmadeusPackage:
    """With its files where a build or pip will put them."""
    site = package.installed
    return package._replace(files=site, layout=package.layout._replace(manifest=site.path(MANIFEST)))


def _files(package: AmadeusPackage) -> list[str]:
    """The regular files of the package's directory, relative to it."""
    found = package.layout.walk(package.files)
    return [name.removeprefix(package.directory).lstrip("/") for name, kind in found if kind == "file"]


def _wrapping(package: AmadeusPackage) -> str:
    if package.form == "project":
        return digest_of(package.files, [PYPROJECT])
    members = walk(package.files)
    names = [name for name, kind in members if kind == "file" and not name.startswith(f"{package.directory}/")]
    return digest_of(package.files, names)


def _digests(package: AmadeusPackage) -> dict[str, str]:
    """`package` is the same for a source folder and for the archive that is built from it."""
    files = package.files
    built = _as_installed(package) if package.installed.build else package
    digests = {"package": digest_of(built.files, _files(built), built.directory)}
    if package.layout.is_archive:
        folder, name = os.path.split(os.path.abspath(files.root))
        digests["archive"] = file_digests(Folder(folder), [name])[name]
    return digests
