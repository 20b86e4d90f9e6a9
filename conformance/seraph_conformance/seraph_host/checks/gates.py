"""Enable is not the only way to switch a part on, and a decision is about one request only."""

from collections.abc import Callable

from seraph_conformance.core import Group, untestable
from seraph_conformance.seraph_host.checks import CREATE, MANIFEST_REFERENCE, OBSERVED, implied, pages
from seraph_conformance.seraph_host.checks.common import disabled_high_risk, expect, expect_switches, installed
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.sample_packages import PackageBuilder

approvals = Group("approvals")

BOTH = ("skill", "workflow")


@approvals.must("APPR-20", "A decision covers only the request that it names.", basis=pages(CREATE, MANIFEST_REFERENCE))
@relies_on(catalog.gate)
def test_decision_covers_one_request(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    stem = seraph_packages.unique_name()
    older, chosen, newer = (
        seraph_host.install(seraph_packages.high_risk(id=stem + end)) for end in (".a", ".ab", ".abc")
    )
    _, chosen_id, newer_id = (reply.expect_pause("for a high-risk package") for reply in (older, chosen, newer))
    seraph_host.approve(chosen_id)
    older_id = older.resend().expect_pause("still, when only another package's install is approved")
    newer_id = newer.resend().expect_pause("still, when only another package's install is approved")
    seraph_host.deny(older_id)
    chosen.resend().expect_success("once approved, though another package's install was denied since")
    seraph_host.approve(newer_id)
    newer.resend().expect_success("once approved, though another package's install was denied before")


@approvals.also("APPR-20")
@relies_on(catalog.gate)
def test_decision_covers_one_action(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = disabled_high_risk(seraph_host, seraph_packages)
    updating, enabling = seraph_host.update(package.copy(version="2.0.0")), seraph_host.enable(package)
    updating.expect_pause("for a high-risk package")
    seraph_host.approve(enabling.expect_pause("for a high-risk package"))
    updating.resend().expect_pause("still, when only the same package's enable is approved")
    enabling.resend().expect_success("once approved")


@approvals.should("APPR-21", "A decided request leaves the pending list, and the others stay.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_decided_is_not_pending(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    labels = ("left alone", "denied", "approved")
    ids = {label: seraph_host.install(seraph_packages.high_risk()).expect_pause() for label in labels}

    def pending() -> list[str]:
        listed = {each.id for each in seraph_host.pending_approvals()}
        return [label for label in labels if ids[label] in listed]

    seraph_host.deny(ids["denied"])
    expect(pending(), ["left alone", "approved"], "which of three requests are pending after a denial")
    seraph_host.approve(ids["approved"])
    expect(pending(), ["left alone"], "which of three requests are pending after a denial and an approval")


@approvals.should(
    "APPR-22", "Switching on a high-risk connector pauses, and its approval covers that one.", basis=implied(CREATE)
)
@relies_on(catalog.gate, catalog.mcp_packages)
def test_server_switch_pauses(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty(kind="connector-pack")
    reference = package.add_mcp_server().reference
    seraph_host.switch_connector(installed(seraph_host, package), reference, True).expect_pause("for an MCP server")
    expect(seraph_host.connector(package, reference).enabled, False, "`enabled` while the switch waits for approval")


@approvals.also("APPR-22")
@relies_on(catalog.gate, catalog.connector_list)
def test_switch_covers_one_connector(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    # Managed connectors, since an approved MCP server would be contacted.
    package = seraph_packages.high_risk()
    chosen, other = (package.add_managed_connector(label) for label in ("service", "service-2"))
    config = {"managed_connectors": {each.name: {"account": "acme"} for each in (chosen, other)}}
    seraph_host.configure(installed(seraph_host, package), config).result()
    if not (switching := seraph_host.switch_connector(package, chosen.reference, True)).paused:
        switching.expect_success()
        untestable("the host lets a harmless connector of a high-risk package come on, and an MCP server is not tried")
    if (stopping := seraph_host.switch_connector(package, chosen.reference, False)).paused:
        seraph_host.approve(stopping.expect_pause())
    seraph_host.approve(switching.resend().expect_pause("still, when only switching it off is approved"))
    seraph_host.switch_connector(package, other.reference, True).expect_pause("when only another connector is approved")
    expect(switching.resend().expect_success("once approved").enabled, True, "`enabled` after an approved switch")


@approvals.should(
    "APPR-23", "A high-risk workflow cannot be switched on by name with no approval.", basis=implied(CREATE)
)
@relies_on(catalog.gate)
def test_switch_by_name(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.high_risk()
    package.add_skill(tools=["write_file"])
    installed(seraph_host, package)
    # Switching one off shows that the route is there.
    labels = [
        label
        for label in BOTH
        if seraph_host.switch_by_name(f"{label}s", package[label].name, False).approved().succeeded
    ]
    if not labels:
        untestable("the host switches no skill or workflow by name, which is optional")
    seraph_host.disable(package).result()
    for label in labels:
        seraph_host.switch_by_name(f"{label}s", package[label].name, True)
        expect_switches(seraph_host, package, BOTH, False, f"after an unapproved request to switch the {label} on")


@approvals.should("APPR-24", "No other request switches a disabled high-risk package on.", basis=implied(CREATE))
@relies_on(catalog.gate)
def test_other_ways_in(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = disabled_high_risk(seraph_host, seraph_packages)
    reference = package["workflow"].reference
    edited = package.read(reference) + "Edited.\n"
    # The operator approves whichever of these pauses, but never an enable.
    ways: dict[str, Callable[[], object]] = {
        "a second install": lambda: seraph_host.install(package).approved(),
        "a configure": lambda: seraph_host.configure(package, {"enabled": True}).approved(),
        "a source save": lambda: seraph_host.save_source(package, reference, edited).approved(),
        "an update": lambda: seraph_host.update(package.copy(version="2.0.0")).approved(),
        "a rollback": lambda: seraph_host.govern(package, "rollback").approved(),
        "a reload": lambda: seraph_host.request("POST", "/api/workflows/reload"),
        "a review": lambda: seraph_host.govern(package, "review").approved(),
        "a quarantine and a re-entry": lambda: [
            seraph_host.govern(package, action).approved() for action in ("quarantine", "reentry")
        ],
    }
    for way, take in ways.items():
        with seraph_host.optional():
            take()
        expect_switches(seraph_host, package, BOTH, False, f"after {way}")
