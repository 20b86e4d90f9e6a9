"""Updating a workspace package, and overriding a bundled one."""

from seraph_conformance.core import Group, untestable
from seraph_conformance.seraph_host.checks import CREATE, OBSERVED, OVERVIEW, pages
from seraph_conformance.seraph_host.checks.common import (
    FALSY_CONFIG,
    bundled_packages,
    expect,
    expect_all_off,
    expect_config,
    expect_parts,
    expect_switches,
    installed,
    known_digest,
    override_of,
    with_missing_file,
)
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import TrialSetup, feature, relies_on
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.options import DISPOSABLE
from seraph_conformance.seraph_host.sample_packages import PackageBuilder

core = Group("core")


@feature("overriding a bundled package", "OVR-02", needs=(catalog.listing,))
def overriding(host: HostClient, setup: TrialSetup) -> None:
    override = override_of(setup.packages, bundled_packages(host)[0].id)
    expect(host.install(override).result().location, "workspace", "the override's location")


@core.must("UPD-01", "Any change of content is planned as an update.", basis=OVERVIEW)
@relies_on(catalog.planning)
def test_update_plan(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    edited = package.copy()
    edited.add_skill(body="Edited.")
    for candidate, change in (
        (package.copy(version="1.1.0"), "a new version"),
        (edited, "an edit with no new version"),
    ):
        expect(seraph_host.validate(candidate).expect_success().action, "update", f"the action for {change}")


@core.must("UPD-02", "Update replaces the package.", basis=CREATE)
def test_update_replaces(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    newer = installed(seraph_host, seraph_packages.low_risk()).copy(version="2.0.0").drop("skill")
    newer.add_skill("added")
    expect(seraph_host.update(newer).result().version, "2.0.0", "the version in the answer")
    expect(seraph_host.inspect(newer).version, "2.0.0", "the version on inspection")
    expect_parts(seraph_host, newer, ["added", "workflow"], "the runtime's list of the package's parts")


@core.should("UPD-03", "Update is refused when the plan does not call for it.", basis=OBSERVED)
def test_needless_update(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    seraph_host.update(package).expect_refusal("for a package that is not installed")
    seraph_host.update(installed(seraph_host, package)).expect_refusal("for an unchanged package")
    # A host that got this wrong would override one of its own packages.
    if seraph_host.disposable and (ids := [each.id for each in seraph_host.extensions() if each.location == "bundled"]):
        seraph_host.update(override_of(seraph_packages, ids[0])).expect_refusal("for a bundled id")


@core.should("UPD-04", "An invalid update is refused and leaves the old package working.", basis=OBSERVED)
def test_invalid_update(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    before = seraph_host.switches(package)
    broken = with_missing_file(package.copy(version="2.0.0").drop("skill"))
    seraph_host.update(broken).expect_refusal("for a package that lacks a declared file")
    extension = seraph_host.inspect(package)
    expect((extension.version, extension.status), ("1.0.0", "ready"), "the version and status afterwards")
    expect(seraph_host.switches(package), before, "the runtime's list of the package's parts")


@core.should("UPD-05", "Update keeps the config and the switches of existing parts.", basis=OBSERVED)
def test_update_keeps_state(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    config = seraph_host.configure(package, {"note": "kept", **FALSY_CONFIG}).result().config
    seraph_host.disable(package).result()
    extension = seraph_host.update(package.copy(version="2.0.0")).result()
    expect(extension.version, "2.0.0", "the version after update")
    expect_config([extension.config, extension.enabled], [config, False], "the config and `enabled` after update")
    expect_switches(seraph_host, package, ("skill", "workflow"), False, "after the update")


@core.should("UPD-06", "A disabled package stays wholly off after an update.", basis=OBSERVED)
def test_added_part_stays_off(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    newer = installed(seraph_host, seraph_packages.low_risk()).copy(version="2.0.0")
    newer.add_skill("added")
    seraph_host.disable(newer).result()
    expect(seraph_host.update(newer).result().version, "2.0.0", "the version after update")
    expect_all_off(seraph_host, newer, "after an update adds a skill")


@core.should("UPD-07", "A lower version is not applied silently.", basis=OBSERVED)
def test_downgrade(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk(version="1.10.0"))
    reply = seraph_host.update(package.copy(version="1.9.0"))
    if not reply.paused:
        reply.expect_refusal("for 1.9.0 over 1.10.0")
    expect(seraph_host.inspect(package).version, "1.10.0", "the version afterwards")


@core.should("UPD-08", "An update may add a runbook for one of the package's workflows.", basis=OBSERVED)
def test_added_runbook(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    newer = installed(seraph_host, seraph_packages.low_risk()).copy(version="2.0.0")
    fields = {"id": seraph_packages.unique_name(), "title": "A", "summary": "A.", "workflow": newer["workflow"].name}
    runbook = newer.add_definition("book", "runbooks", "runbooks", **fields)
    extension = seraph_host.update(newer).approved().expect_success("for a runbook whose workflow is in the package")
    listed = [each.reference for each in extension.contributions if each.type == "runbooks"]
    expect(listed, [runbook.reference], "the list of the package's runbooks")


@core.must("OVR-01", "A bundled id is planned as a workspace override.", basis=pages(OVERVIEW, CREATE))
@relies_on(catalog.planning)
def test_override_plan(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    override = override_of(seraph_packages, bundled_packages(seraph_host)[0].id)
    plan = seraph_host.validate(override).expect_success().lifecycle_plan
    found = plan and (plan.mode, plan.recommended_action)
    expect(found, ("workspace_override", "install"), "the plan's mode and recommended action")


@core.must(
    "OVR-02",
    "An override lands in the workspace and leaves the bundled package whole.",
    basis=CREATE,
    needs=[DISPOSABLE],
)
@relies_on(overriding)
def test_override_location(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    bundled = bundled_packages(seraph_host)[0]
    override = override_of(seraph_packages, bundled.id)
    expect(seraph_host.install(override).result().location, "workspace", "the override's location")
    seraph_host.remove(override).result()
    if (restored := seraph_host.find(override)) is None:
        untestable("the bundled package is not shown once its override is removed (OVR-03)")
    expect(restored.package_digest, known_digest(bundled.package_digest), "the bundled package's digest afterwards")


@core.should("OVR-03", "Removing an override brings back the bundled package.", basis=OBSERVED, needs=[DISPOSABLE])
@relies_on(overriding)
def test_override_removal(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    bundled = bundled_packages(seraph_host)[0]
    seraph_host.remove(installed(seraph_host, override_of(seraph_packages, bundled.id))).result()
    restored = seraph_host.inspect(bundled.id)
    expect((restored.location, restored.version), ("bundled", bundled.version), "the location and version afterwards")


@core.should("OVR-04", "A bundled package's own settings outlast an override.", basis=OBSERVED, needs=[DISPOSABLE])
@relies_on(overriding)
def test_override_keeps_settings(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    switches = [
        (bundled.id, part.reference)
        for bundled in bundled_packages(seraph_host)
        for part in bundled.contributions
        if bundled.status == "ready" and part.enabled and part.type in ("observer_definitions", "channel_adapters")
    ]
    if not switches:
        untestable("no sound bundled package has an observer or a channel adapter that is on")
    id, reference = switches[0]
    seraph_host.defer(lambda: seraph_host.switch_connector(id, reference, True).result())
    seraph_host.switch_connector(id, reference, False).result()
    seraph_host.remove(installed(seraph_host, override_of(seraph_packages, id))).result()
    expect(seraph_host.connector(id, reference).enabled, False, f"`enabled` of {reference}, switched off beforehand,")
