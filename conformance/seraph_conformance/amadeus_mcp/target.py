"""What the options ask for: the package, its servers, their settings and the calls. Nothing here runs its code."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from seraph_conformance.amadeus_mcp.options import PREFIX
from seraph_conformance.amadeus_protocol.options import folder_option, positive_option, python_option
from seraph_conformance.amadeus_protocol.package import TargetPackage
from seraph_conformance.amadeus_protocol.settings import Values, made_up_secret, read_values
from seraph_conformance.core import TargetUnavailable, conceal
from seraph_conformance.core.options import path_option
from seraph_validator.dialects.amadeus.hosting import config as config_rules
from seraph_validator.dialects.amadeus.hosting import templates


@dataclass(frozen=True)
class DeclaredServer:
    """An entry of the manifest's `contributes.mcp_server`."""

    fields: dict[str, Any]

    @property
    def id(self) -> str:
        return str(self.fields["id"])

    @property
    def is_remote(self) -> bool:
        return bool(self.fields["transport"] == "http")

    def setting_keys(self, *places: str) -> set[str]:
        """The settings that its templates name in these fields, or in any."""
        texts = [text for route, text in templates.templated_strings(self.fields) if route[0] in places or not places]
        return {each.config_key for text in texts for each in templates.variables(text) if each.config_key}


class ToolCall(NamedTuple):
    tool: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class McpTarget:
    package: TargetPackage
    servers: list[DeclaredServer]
    given: Values
    made_up: Values
    """A value for each secret that the user left out."""
    calls: list[ToolCall]
    allows_remote: bool
    python: Path
    seed: Path | None
    """What each new data folder is a copy of."""
    timeout: float

    @property
    def short_timeout(self) -> float:
        """For what takes a server no work, such as a ping or an exit."""
        return self.timeout / 6

    @property
    def required_made_up(self) -> Values:
        """The made-up secrets without which a Host would start nothing."""
        return {key: value for key, value in self.made_up.items() if self.package.manifest.fields[key].get("required")}

    def made_up_for(self, server: DeclaredServer) -> list[str]:
        return sorted(server.setting_keys() & self.required_made_up.keys())

    def made_up_advice(self, server: DeclaredServer) -> str:
        """Lines to end a failure with, since a made-up secret may be its cause."""
        advice = f"had a made-up value. Give yours with {PREFIX}-secret-env."
        return "".join(f"\nThe secret `{key}` {advice}" for key in self.made_up_for(server))

    def values(self, changes: Values) -> Values:
        """Every setting, with the defaults. Raises ValueError for what a Host would refuse."""
        resolved = config_rules.resolve(self.package.manifest.fields, self.required_made_up | self.given | changes)
        errors = [f"The required setting `{key}` has no value" for key in resolved.missing]
        errors += [f"The value of `{key}` {reason}" for key, reason in resolved.refused.items()]
        if errors:
            raise ValueError(". ".join(errors))
        return resolved.config | resolved.secrets

    def why_not_contacted(self, server: DeclaredServer, also_given: Collection[str] = ()) -> str | None:
        if server.is_remote and not self.allows_remote:
            return f"`{server.id}` is remote: pass {PREFIX}-remote to contact it"
        if keys := sorted(server.setting_keys("bearer_token") & self.made_up.keys() - set(also_given)):
            return f"`{server.id}` needs the secret `{keys[0]}`: give it with {PREFIX}-secret-env"
        return None


_RESOLVED = pytest.StashKey[McpTarget]()


def target_of(config: pytest.Config) -> McpTarget:
    """Raises `pytest.UsageError` for a wrong option, and `TargetUnavailable` for what cannot be run."""
    if _RESOLVED not in config.stash:
        config.stash[_RESOLVED] = _resolve(config)
    return config.stash[_RESOLVED]


def describe_target(config: pytest.Config) -> str:
    """For the header and the reports: the package, its servers, and whatever qualifies the verdict."""
    try:
        target = target_of(config)
    except TargetUnavailable:
        return str(config.getoption(PREFIX))
    manifest = target.package.manifest.value
    servers = ", ".join(f"{each.id} ({each.fields['transport']})" for each in target.servers)
    parts = [f"{manifest['id']} {manifest['version']}: {servers}"]
    if left_out := len(manifest["contributes"]["mcp_server"]) - len(target.servers):
        parts.append(f"{left_out} more left out")
    if keys := {key for each in target.servers if not each.is_remote for key in target.made_up_for(each)}:
        parts.append(f"with a made-up value for the secret {', '.join(sorted(keys))}")
    return "; ".join(parts)


def _resolve(config: pytest.Config) -> McpTarget:
    package = TargetPackage.open(path_option(config, PREFIX))
    manifest = package.manifest
    given: Values = {}
    for suffix in ("-config", "-secret", "-secret-env"):
        given.update(read_values(config, manifest, PREFIX, suffix))
    given = {key: value for key, value in given.items() if not config_rules.is_unset(value)}
    made_up = {key: made_up_secret(manifest.fields[key]) for key in manifest.secret_keys if key not in given}
    for secret in made_up.values():
        conceal(config, secret)
    return McpTarget(
        package,
        _chosen_servers(config, package),
        given,
        made_up,
        list(_calls(config)),
        allows_remote=config.getoption(f"{PREFIX}-remote"),
        python=python_option(config, f"{PREFIX}-python"),
        seed=folder_option(config, f"{PREFIX}-data"),
        timeout=positive_option(config, f"{PREFIX}-timeout", 30),
    )


def _chosen_servers(config: pytest.Config, package: TargetPackage) -> list[DeclaredServer]:
    servers = [DeclaredServer(each) for each in package.manifest.value["contributes"].get("mcp_server", [])]
    if not servers:
        raise TargetUnavailable("The package has no MCP server: its manifest has no `contributes.mcp_server`.")
    ids = [server.id for server in servers]
    chosen = config.getoption(f"{PREFIX}-server") or ids
    if not set(chosen) <= set(ids):
        raise pytest.UsageError(f"{PREFIX}-server takes the id of one of the package's servers: {', '.join(ids)}")
    return [server for server in servers if server.id in chosen]


def _calls(config: pytest.Config) -> Iterator[ToolCall]:
    for text in config.getoption(f"{PREFIX}-call") or ():
        if config.getoption("numprocesses", None):
            raise pytest.UsageError(f"each of xdist's workers would make the calls of {PREFIX}-call; leave out -n")
        tool, equals, arguments = text.partition("=")
        try:
            yield ToolCall(tool, parse_arguments(arguments if equals else "{}"))
        except ValueError as error:
            raise pytest.UsageError(f"{PREFIX}-call takes TOOL or TOOL=JSON, and {error}") from None


def parse_arguments(text: str) -> dict[str, Any]:
    """A tool's arguments. Raises ValueError, which does not quote them."""
    try:
        arguments = json.loads(text)
        json.dumps(arguments, allow_nan=False)
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict):
        raise ValueError('the arguments must be a JSON object, such as {"text": "Hello"}')
    return arguments
