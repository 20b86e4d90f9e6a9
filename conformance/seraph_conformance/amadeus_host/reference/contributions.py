"""The contributions of the active packages, as the Host's services see them, and MCP servers among them."""

import functools
import hmac
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from seraph_conformance.amadeus_host.adapter import McpServer, Refused
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.extension import InstalledExtension
from seraph_conformance.amadeus_host.reference.plan import RunPlan
from seraph_conformance.amadeus_host.reference.request import RunnerRequest
from seraph_conformance.amadeus_host.reference.workspace import WorkspaceLayout
from seraph_validator.dialects.amadeus.hosting import config as config_rules
from seraph_validator.dialects.amadeus.hosting import templates


@dataclass(frozen=True)
class ActiveContribution:
    kind: str
    declared: Mapping[str, Any]
    plan: RunPlan
    activation: Activation | None

    @property
    def qualified_id(self) -> str:
        return f"{self.plan.install.id}/{self.declared['id']}"

    @property
    def takes_work(self) -> bool:
        return self.activation is not None and self.activation.takes_work(self.kind, self.declared["id"])

    def log(self, text: str) -> None:
        if self.activation is not None:
            self.activation.log.write(text)

    def begin(self, method: str, params: dict[str, Any], seconds: float) -> RunnerRequest:
        if self.activation is None:
            raise Refused(f"{self.qualified_id} has no Runner.")
        return self.activation.begin(self.kind, self.declared["id"], method, params, seconds)


class ActiveContributions:
    def __init__(self, extensions: Callable[[], Mapping[str, InstalledExtension]], ref_key: str) -> None:
        self._extensions = extensions
        self._ref_key = ref_key.encode()

    def all(self, kind: str, **traits: str) -> Iterator[ActiveContribution]:
        """In order of package id. `traits` are fields of the manifest entry, such as `role="tts"`."""
        for _, extension in sorted(self._extensions().items()):
            if serving := extension.serving():
                plan, activation = serving
                for declared in plan.install.contributions(kind):
                    if traits.items() <= declared.items():
                        yield ActiveContribution(kind, declared, plan, activation)

    def find(self, qualified_id: str, kind: str, **traits: str) -> ActiveContribution:
        for contribution in self.all(kind, **traits):
            if contribution.qualified_id == qualified_id:
                return contribution
        raise Refused(f"No active package offers the {' '.join([*traits.values(), kind])} {qualified_id}.")

    def opaque_ref(self, contribution: ActiveContribution, own_id: str) -> str:
        """A stand-in for one of the Host's ids: always the same for this package, and of no use to another."""
        return hmac.new(self._ref_key, f"{contribution.plan.install.id}\n{own_id}".encode(), "sha256").hexdigest()[:32]


def expand_mcp_server(contribution: ActiveContribution, layout: WorkspaceLayout) -> McpServer:
    """What would be started or connected to. Validation has kept secrets out of the command, arguments and URL."""
    install, declared = contribution.plan.install, contribution.declared
    paths = layout.folders(install).create()
    expand = functools.partial(
        templates.expand,
        package=paths["package"],
        data=paths["data"],
        python=str(layout.environment(install).python),
        config=contribution.plan.values,
    )
    if declared["transport"] == "stdio":
        env = {name: expand(value) for name, value in declared.get("env", {}).items()}
        arguments = [expand(argument) for argument in declared.get("args", [])]
        return McpServer(expand(declared["command"]), arguments, {name: value for name, value in env.items() if value})
    server = McpServer(url=expand(declared["url"]), bearer_token=expand(declared.get("bearer_token", "")))
    if error := config_rules.why_not_http(server.url, credentials_allowed=True):
        raise Refused(f"The URL of {contribution.qualified_id} {error}.")
    if "bearer_token" in declared and not server.bearer_token:
        raise Refused(f"The bearer token of {contribution.qualified_id} has no value.")
    return server
