"""What a host should say of two packages after any sequence of lifecycle requests."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from seraph_conformance.seraph_host.checks.common import expect
from seraph_conformance.seraph_host.client import Host
from seraph_conformance.seraph_host.packages import Package, PackageBuilder
from seraph_conformance.seraph_host.reply import Reply

RISKS = ("low", "high")
CHANGES = ("disable", "configure", "enable", "update", "remove")


class Step(NamedTuple):
    action: str
    risk: str

    def __str__(self) -> str:
        return f"{self.action} the {self.risk}-risk package"


@dataclass(frozen=True)
class Installed:
    version: str | None
    enabled: bool | None
    config: dict[str, Any]


class Trial:
    """Takes steps on the host and in the model. Any step may come at any time, for an absent package too."""

    def __init__(self, host: Host, packages: PackageBuilder) -> None:
        self.host = host
        self.steps: list[Step] = []
        self._packages = {"low": packages.low_risk(), "high": packages.high_risk()}
        self._model: dict[str, Installed] = {}

    def take(self, step: Step) -> None:
        self.steps.append(step)
        action, risk = step
        before, config = self._model.get(risk), {"step": len(self.steps)}
        if action == "update":
            self._packages[risk] = self._packages[risk].copy(version=f"{len(self.steps) + 1}.0.0")
        reply = self._send(action, self._packages[risk], config)
        if (action == "install") != (before is None):
            reply.expect_refusal("for a package that is installed" if before else "for one that is not installed")
            return
        if action in ("install", "update") or (action == "enable" and before and not before.enabled):
            judge = reply.expect_pause if risk == "high" else reply.expect_success
            judge(f"for a {risk}-risk package")
        result, version = reply.result(), self._packages[risk].manifest["version"]
        if before is None:
            self._model[risk] = Installed(version, result.enabled, {})
        elif action == "remove":
            del self._model[risk]
        elif action == "update":
            self._model[risk] = replace(before, version=version)
        elif action == "configure":
            self._model[risk] = replace(before, config=config)
        else:
            self._model[risk] = replace(before, enabled=action == "enable")

    def compare(self) -> None:
        listed = {each.id: Installed(each.version, each.enabled, each.config) for each in self.host.extensions()}
        skills = {skill.extension_id: skill.enabled for skill in self.host.skills()}
        for risk, package in self._packages.items():
            expected = self._model.get(risk)
            expect(listed.get(package.id), expected, f"the {risk}-risk package")
            expect(skills.get(package.id), expected and expected.enabled, f"`enabled` of its skill ({risk} risk)")

    def _send(self, action: str, package: Package, config: dict[str, Any]) -> Reply[Any]:
        if action == "configure":
            return self.host.configure(package, config)
        send: Callable[[Package], Reply[Any]] = getattr(self.host, action)
        return send(package)
