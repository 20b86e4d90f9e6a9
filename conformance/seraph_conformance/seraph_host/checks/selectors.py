"""Of rival observers, or rival channel adapters, one is selected. No page says which, so no check assumes it."""

from collections.abc import Callable
from dataclasses import dataclass

import yaml

from seraph_conformance.core import Group, untestable
from seraph_conformance.seraph_host.checks import OVERVIEW, TYPES, implied, pages
from seraph_conformance.seraph_host.checks.common import BROKEN_YAML, expect, install_enabled, installed, override_of
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import TrialSetup, feature, relies_on
from seraph_conformance.seraph_host.client import EXTENSIONS, HostClient
from seraph_conformance.seraph_host.control import HostWorkspace
from seraph_conformance.seraph_host.options import DISPOSABLE, WORKSPACE
from seraph_conformance.seraph_host.sample_packages import PackageBuilder, SamplePackage, SamplePart

selectors = Group("selectors")

BOTH_PAGES = pages(OVERVIEW, TYPES)
Rival = tuple[str, str]
"""A package's id and a connector's reference."""


@dataclass(frozen=True)
class Slot:
    """What the rivals compete for: the definitions of one type that have `value` under `key`."""

    type: str
    key: str
    value: str
    add: Callable[..., SamplePart]


TIME = Slot("observer_definitions", "source_type", "time", SamplePackage.add_observer)
WEBSOCKET = Slot("channel_adapters", "transport", "websocket", SamplePackage.add_channel)
NOTIFICATION = Slot("channel_adapters", "transport", "native_notification", SamplePackage.add_channel)


class Contest:
    """The host's own connectors for a slot, and as many rivals from the suite as are asked for."""

    def __init__(self, host: HostClient, packages: PackageBuilder, slot: Slot, *, rivals: int) -> None:
        self._host, self._packages, self._slot = host, packages, slot
        self.residents = [
            (extension.id, part.reference)
            for extension in host.extensions()
            for part in extension.contributions
            if part.type == slot.type and part.enabled is not False and self._competes(extension.id, part.reference)
        ]
        self.ours = [self._install_rival() for _ in range(rivals)]
        self.rivals = [(package.id, package["rival"].reference) for package in self.ours] + self.residents

    def status(self, rival: Rival) -> str:
        return self._host.connector(*rival).status

    def winner(self) -> Rival:
        """The one selected rival; every other one that is still on must read as overridden."""
        statuses = {rival: self.status(rival) for rival in self.rivals}
        # A selected adapter is degraded while its client is away.
        selected = ("active", "degraded") if self._slot.type == "channel_adapters" else ("active",)
        others = [rival for rival, status in statuses.items() if status != "overridden"]
        if len(others) != 1 or statuses[others[0]] not in selected:
            found = ", ".join(f"{id} is {status}" for (id, _), status in statuses.items())
            raise AssertionError(f"Expected one {self._slot.value} rival active and the rest overridden, but {found}.")
        return others[0]

    def disable(self, rival: Rival, *, whole_package: bool = False) -> None:
        if rival in self.residents:
            self._host.defer(lambda: self._restore(rival, whole_package))
        self.rivals.remove(rival)
        if whole_package:
            self._host.disable(rival[0]).result()
            status = self.status(rival)
        else:
            status = self._host.switch_connector(*rival, False).result().status
        expect(status, "disabled", f"the status of the disabled connector in {rival[0]}")

    def disable_all(self) -> None:
        everyone = list(self.rivals)
        for rival in everyone:
            self.disable(rival)
        expect(
            {self.status(rival) for rival in everyone}, {"disabled"}, "the set of statuses with every rival disabled"
        )

    def _restore(self, rival: Rival, whole_package: bool) -> None:
        reply = self._host.enable(rival[0]) if whole_package else self._host.switch_connector(*rival, True)
        if reply.approved().refused and self._host.inspect(rival[0]).location == "bundled":
            # Seraph cannot enable its bundled adapters again, but it forgets their switches with an override.
            self._host.remove(installed(self._host, override_of(self._packages, rival[0]))).result()

    def _competes(self, id: str, reference: str) -> bool:
        try:
            definition = yaml.safe_load(self._host.source(id, reference).expect_success().content)
        except yaml.YAMLError:
            return False
        return isinstance(definition, dict) and definition.get(self._slot.key) == self._slot.value

    def _install_rival(self) -> SamplePackage:
        package = self._packages.empty()
        self._slot.add(package, "rival", **{self._slot.key: self._slot.value})
        return install_enabled(self._host, package)


CONTEST_NEEDS = (catalog.listing, catalog.source_reading, catalog.connector_list)


@feature("the selection of observers", "OBS-01", needs=CONTEST_NEEDS)
def observer_selection(host: HostClient, setup: TrialSetup) -> None:
    Contest(host, setup.packages, TIME, rivals=1).winner()


@feature("the selection of channel adapters", "CHAN-01", needs=CONTEST_NEEDS)
def adapter_selection(host: HostClient, setup: TrialSetup) -> None:
    Contest(host, setup.packages, WEBSOCKET, rivals=1).winner()


def running_sources(host: HostClient) -> list[object] | None:
    """The source types that a refresh runs, if the host has Seraph's undocumented audit event for that."""
    if not host.request("POST", "/api/observer/refresh").succeeded:
        return None
    events = [event for event in host.audit_events() if event.tool_name == "observer_context_refresh"]
    running = (events[0].details or {}).get("active_source_types") if events else None
    return running if isinstance(running, list) else None


def expect_every_state(host: HostClient, packages: PackageBuilder, workspace: HostWorkspace, slot: Slot) -> None:
    contest = Contest(host, packages, slot, rivals=2)
    winner = contest.winner()
    expect(contest.status(winner), "active", "the selected connector's status")
    contest.disable(winner)
    package = next(package for package in contest.ours if package.id != winner[0])
    reference = package["rival"].reference
    with workspace.changed({workspace.installed_copy(package) / reference: BROKEN_YAML.encode()}):
        host.reload()
        expect(contest.status((package.id, reference)), "invalid", "the status of a connector with a damaged file")


def routed_adapters(host: HostClient) -> list[str] | None:
    """The packages whose websocket adapters deliver, if the host has Seraph's undocumented routing view."""
    adapters = host.request("GET", f"{EXTENSIONS}/channel-routing").field("active_adapters")
    if not isinstance(adapters, list):
        return None
    routed = [each for each in adapters if isinstance(each, dict) and each.get("transport") == WEBSOCKET.value]
    return [str(each.get("extension_id")) for each in routed]


@selectors.must(
    "OBS-01", "One observer for a source type is active; the rest are overridden.", basis=OVERVIEW, needs=[DISPOSABLE]
)
@relies_on(observer_selection)
def test_one_observer(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    Contest(seraph_host, seraph_packages, TIME, rivals=2).winner()


@selectors.must("OBS-02", "Disabling the active observer hands over to the next.", basis=BOTH_PAGES, needs=[DISPOSABLE])
@relies_on(observer_selection)
def test_observer_handover(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, TIME, rivals=2)
    contest.disable(contest.winner())
    contest.winner()


@selectors.must(
    "OBS-03", "Disabling the active observer's package hands over to the next.", basis=BOTH_PAGES, needs=[DISPOSABLE]
)
@relies_on(observer_selection)
def test_observer_package_handover(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, TIME, rivals=2)
    contest.disable(contest.winner(), whole_package=True)
    contest.winner()


@selectors.must(
    "OBS-04", "With every observer for a source type disabled, no fallback runs.", basis=BOTH_PAGES, needs=[DISPOSABLE]
)
@relies_on(observer_selection)
def test_no_observer_fallback(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, TIME, rivals=1)
    ran_before = TIME.value in (running_sources(seraph_host) or [])
    contest.disable_all()
    if not ran_before or (running := running_sources(seraph_host)) is None:
        untestable("every observer reads as disabled, but the host has no refresh whose audit event shows what ran")
    assert TIME.value not in running, f"Expected no time source to run, but the active sources are {running}."


@selectors.must(
    "OBS-05",
    "Active, disabled, invalid and overridden observers are told apart.",
    basis=OVERVIEW,
    needs=[DISPOSABLE, WORKSPACE],
)
@relies_on(observer_selection)
def test_observer_states(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    expect_every_state(seraph_host, seraph_packages, seraph_workspace, TIME)


@selectors.must(
    "CHAN-01", "One adapter for a transport is active; the rest are overridden.", basis=OVERVIEW, needs=[DISPOSABLE]
)
@relies_on(adapter_selection)
def test_one_adapter(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    Contest(seraph_host, seraph_packages, WEBSOCKET, rivals=2).winner()


@selectors.must(
    "CHAN-02",
    "Disabling the active adapter, or its package, hands over to the next.",
    basis=BOTH_PAGES,
    needs=[DISPOSABLE],
)
@relies_on(adapter_selection)
def test_adapter_handover(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, WEBSOCKET, rivals=3)
    winner = contest.winner()
    for whole_package in (False, True):
        contest.disable(winner, whole_package=whole_package)
        winner = contest.winner()
        if (routed := routed_adapters(seraph_host)) is not None:
            expect(routed, [winner[0]], "the routing view's list of websocket adapters")


@selectors.must(
    "CHAN-03", "With every adapter for a transport disabled, it has none.", basis=BOTH_PAGES, needs=[DISPOSABLE]
)
@relies_on(adapter_selection)
def test_no_adapter_fallback(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, WEBSOCKET, rivals=1)
    routed_before = routed_adapters(seraph_host)
    contest.disable_all()
    if not routed_before or (routed := routed_adapters(seraph_host)) is None:
        untestable("every adapter reads as disabled, but the host has no routing view that shows what delivers")
    expect(routed, [], "the routing view's list of websocket adapters")


@selectors.must(
    "CHAN-04",
    "Active, degraded, disabled, invalid and overridden adapters are told apart.",
    basis=OVERVIEW,
    needs=[DISPOSABLE, WORKSPACE],
)
@relies_on(adapter_selection)
def test_adapter_states(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    expect_every_state(seraph_host, seraph_packages, seraph_workspace, WEBSOCKET)


@selectors.also("CHAN-04")
@relies_on(adapter_selection)
def test_adapter_without_daemon(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, NOTIFICATION, rivals=1)
    what = "the status of the selected notification adapter, on a host with no desktop daemon,"
    expect(contest.status(contest.winner()), "degraded", what)


@selectors.should(
    "CHAN-05", "A bundled adapter that was disabled can be enabled again.", basis=implied(OVERVIEW), needs=[DISPOSABLE]
)
@relies_on(adapter_selection)
def test_bundled_adapter_returns(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    contest = Contest(seraph_host, seraph_packages, WEBSOCKET, rivals=0)
    if not contest.residents:
        untestable("the host has no websocket adapter of its own")
    adapter = contest.residents[0]
    contest.disable(adapter)
    expect(seraph_host.switch_connector(*adapter, True).result().enabled, True, "`enabled` once it is enabled again")


selectors.untestable(
    "CHAN-06",
    "MUST",
    "Real deliveries go through the selected adapter.",
    basis=OVERVIEW,
    reason="it takes a connected client and a proactive message, and no route causes one",
)
