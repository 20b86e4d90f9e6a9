"""High-risk actions wait for an approval, which covers one action on one package's content, once."""

import pytest

from seraph_conformance.core import Group, untestable
from seraph_conformance.seraph_host.checks import CREATE, MANIFEST_REFERENCE, OBSERVED, WORKSTREAM, implied, pages
from seraph_conformance.seraph_host.checks.common import (
    disabled_high_risk,
    expect,
    expect_absent,
    has_copy_of,
    in_parallel,
    installed,
    known_digest,
    make_symlink,
    with_missing_file,
)
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.options import DISPOSABLE
from seraph_conformance.seraph_host.sample_packages import MANIFEST, PackageBuilder, SamplePackage, skill_text

approvals = Group("approvals")

BOTH_PAGES = pages(CREATE, MANIFEST_REFERENCE)
HIGH_RISK_BOUNDARIES = (
    "workspace_write",
    "sandbox_execution",
    "secret_read",
    "secret_management",
    "secret_injection",
    "external_mcp",
)


def approve_install(host: HostClient, package: SamplePackage) -> SamplePackage:
    """Get an install approved, and do not make it yet."""
    host.approve(host.install(package).expect_pause("for a high-risk package"))
    return package


def edit_of(package: SamplePackage) -> dict[str, str]:
    reference = package["workflow"].reference
    return {reference: package.read(reference) + "Edited.\n"}


def declaring(packages: PackageBuilder, boundary: str) -> SamplePackage:
    package = packages.empty().permit(boundaries=[boundary], network=boundary == "external_mcp")
    package.add_skill()
    return package


@approvals.must("APPR-01", "A high-risk install pauses and installs nothing.", basis=BOTH_PAGES)
@relies_on(catalog.gate)
def test_install_pauses(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.high_risk()
    seraph_host.install(package).expect_pause("for a workflow that writes files")
    expect_absent(seraph_host, package, "while its install waits for approval")


@approvals.must("APPR-02", "Each high-risk boundary needs approval, even if it is only declared.", basis=CREATE)
@pytest.mark.parametrize("boundary", HIGH_RISK_BOUNDARIES)
@relies_on(catalog.gate)
def test_declared_boundary(seraph_host: HostClient, seraph_packages: PackageBuilder, boundary: str) -> None:
    seraph_host.install(declaring(seraph_packages, boundary)).expect_pause(f"for a package that declares {boundary}")


@approvals.must("APPR-03", "A boundary that follows from a declared tool needs approval.", basis=CREATE)
@relies_on(catalog.gate)
def test_derived_boundary(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty().permit(tools=["write_file"])
    package.add_skill()
    seraph_host.install(package).expect_pause("for a package that declares write_file and no boundary")


@approvals.also("APPR-03")
@relies_on(catalog.gate, catalog.mcp_packages)
def test_boundary_from_content(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty(kind="connector-pack")
    package.add_mcp_server()
    if not (reply := seraph_host.install(package.set(permissions={"network": True}))).refused:
        reply.expect_pause("or be refused for an MCP server whose package declares no boundary")


@approvals.should("APPR-04", "The pending list names package, action, path and digest.", basis=implied(WORKSTREAM))
@relies_on(catalog.gate)
def test_pending_list(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.high_risk()
    digest = seraph_host.validate(package).expect_success().package_digest
    approval_id = seraph_host.install(package).expect_pause()
    found = [
        (each.extension_id, each.action, each.package_path, each.package_digest)
        for each in seraph_host.pending_approvals()
        if each.id == approval_id
    ]
    expect(found, [(package.id, "install", package.host_path, digest)], "what the pending list says of the approval")
    known_digest(digest)


@approvals.must("APPR-05", "Once approved, the action goes through.", basis=CREATE)
@relies_on(catalog.gate)
def test_approved_install(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = approve_install(seraph_host, seraph_packages.high_risk())
    seraph_host.install(package).expect_success("once approved")
    expect(seraph_host.inspect(package).version, "1.0.0", "the installed version")


@approvals.must("APPR-06", "A denied action does not go through.", basis=CREATE)
@relies_on(catalog.gate)
def test_denied_install(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.high_risk()
    approval_id = seraph_host.install(package).expect_pause()
    seraph_host.deny(approval_id)
    seraph_host.decide(approval_id, "approve")
    if not (reply := seraph_host.install(package)).refused:
        reply.expect_pause("or be refused once it has been denied, even if the same approval was then approved")
    expect_absent(seraph_host, package, "after a denial")


@approvals.must("APPR-07", "Changing the package voids its approval.", basis=BOTH_PAGES)
@pytest.mark.parametrize("change", ["edited", "added"])
@relies_on(catalog.gate)
def test_changed_package(seraph_host: HostClient, seraph_packages: PackageBuilder, change: str) -> None:
    package = approve_install(seraph_host, seraph_packages.high_risk())
    with package.changed(edit_of(package) if change == "edited" else {"notes.txt": "Undeclared.\n"}):
        seraph_host.install(package).expect_pause(f"again once a file is {change}")


@approvals.must("APPR-08", "An approval covers one path.", basis=BOTH_PAGES)
@relies_on(catalog.gate)
def test_other_path(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = approve_install(seraph_host, seraph_packages.high_risk())
    seraph_host.install(package.copy()).expect_pause("for a copy in another folder")


@approvals.must("APPR-09", "A high-risk update pauses, and its approval is tied to the candidate.", basis=CREATE)
@relies_on(catalog.gate)
def test_update_pauses(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    risky = installed(seraph_host, seraph_packages.low_risk()).copy(version="2.0.0")
    risky.add_workflow(tool="write_file")
    seraph_host.approve(seraph_host.update(risky).expect_pause("for an update from low risk to high"))
    with risky.changed(edit_of(risky)):
        seraph_host.update(risky).expect_pause("again once the candidate is edited")
    expect(seraph_host.update(risky).result().version, "2.0.0", "the version after an approved update")
    seraph_host.update(risky.copy(version="3.0.0")).expect_pause("for an update of a high-risk package")


@approvals.must("APPR-10", "A high-risk enable pauses, and its approval is tied to the digest.", basis=CREATE)
@relies_on(catalog.gate)
def test_enable_pauses(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = disabled_high_risk(seraph_host, seraph_packages)
    seraph_host.approve(seraph_host.enable(package).expect_pause("for a high-risk package"))
    with package.changed(edit_of(package)):
        seraph_host.update(package).result()
    seraph_host.defer(lambda: seraph_host.update(package).result())  # so that the approval can be used up
    (enabling := seraph_host.enable(package)).expect_pause("again after an update")
    expect(enabling.result().enabled, True, "`enabled` after an approved enable")


@approvals.also("APPR-10")
@relies_on(catalog.gate, catalog.mcp_packages)
def test_enabling_a_server_pauses(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty(kind="connector-pack")
    package.add_mcp_server()
    seraph_host.enable(installed(seraph_host, package)).expect_pause("for a package with an MCP server")


@approvals.should("APPR-11", "An approval serves one action, once.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_single_use(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.high_risk())
    (disabling := seraph_host.disable(package)).result()
    seraph_host.approve(seraph_host.enable(package).expect_pause("though the install was approved"))
    if disabling.paused:
        seraph_host.disable(package).expect_pause("when only an enable is approved")
    seraph_host.enable(package).expect_success("once approved")
    seraph_host.disable(package).result()
    seraph_host.enable(package).expect_pause("again once its approval is used")
    seraph_host.remove(package).result()
    seraph_host.install(package).expect_pause("again for a second install")


@approvals.should("APPR-12", "An approval serves only one of parallel requests.", basis=OBSERVED, needs=[DISPOSABLE])
@relies_on(catalog.gate)
def test_parallel_use(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.high_risk())
    paused = seraph_host.disable(package)
    if not paused.paused:
        paused = seraph_host.enable(package)
    seraph_host.approve(paused.expect_pause())
    replies = in_parallel([paused.resend] * 3)
    statuses = sorted(reply.status for reply in replies)
    is_sound = sum(reply.succeeded for reply in replies) == 1 and statuses[-1] < 500
    assert is_sound, f"Expected one of three parallel requests to succeed and none to fail, but they gave {statuses}."


@approvals.should("APPR-13", "Retrying a paused request does not pile up approvals.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_retry(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    reply = seraph_host.install(seraph_packages.high_risk())
    approval_id = reply.expect_pause()
    expect(reply.resend().expect_pause("again"), approval_id, "the approval_id of a retry")


@approvals.should("APPR-14", "Validation says when an approval will be needed.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_approval_forecast(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    cases = {
        "a workflow that writes files": seraph_packages.high_risk(),
        "a boundary that is only declared": declaring(seraph_packages, "workspace_write"),
        "a low-risk package": seraph_packages.low_risk(),
    }
    for case, package in cases.items():
        forecast = (
            seraph_host.validate(package).expect_success().extra("approval_profile", "requires_lifecycle_approval")
        )
        if forecast is None:
            untestable("validation gives no approval_profile.requires_lifecycle_approval, which is optional")
        expect(forecast, seraph_host.install(package).paused, f"requires_lifecycle_approval for {case}")


@approvals.should("APPR-15", "A source save that adds a high-risk boundary pauses.", basis=implied(CREATE))
@relies_on(catalog.gate)
def test_widening_save(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    widened = installed(seraph_host, seraph_packages.low_risk()).copy().permit(boundaries=["workspace_write"])
    if not (reply := seraph_host.save_source(widened, MANIFEST, widened.read(MANIFEST))).refused:
        reply.expect_pause("for a manifest that adds workspace_write")


@approvals.should("APPR-16", "Rolling back to a high-risk revision pauses.", basis=implied(CREATE))
@relies_on(catalog.gate)
def test_risky_rollback(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    harmless = installed(seraph_host, seraph_packages.high_risk()).copy(version="2.0.0", permissions={})
    seraph_host.update(harmless.drop("workflow")).result()
    if (reply := seraph_host.govern(harmless, "rollback")).refused:
        return  # Rollback works on this host, or the check is skipped. Refusing this one is as safe as a pause.
    reply.expect_pause("for a revision that writes files")


@approvals.must("APPR-17", "An approval covers everything that gets installed.", basis=BOTH_PAGES)
@relies_on(catalog.gate)
def test_linked_folder(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package, outside = seraph_packages.high_risk(), seraph_packages.unused_path()
    outside.mkdir()
    (outside / "a.md").write_text(skill_text(outside.name), encoding="utf-8")
    make_symlink(package.root / "skills/linked", outside)
    if (reply := seraph_host.install(package)).refused:
        return  # Nothing is installed, so nothing is uncovered.
    seraph_host.approve(reply.expect_pause("for a high-risk package"))
    change = "Changed after the approval."
    (outside / "a.md").write_text(skill_text(outside.name, body=change), encoding="utf-8")
    if not ((reply := reply.resend()).paused or reply.refused):
        reply.expect_success()
        is_installed = has_copy_of(seraph_host, package, "skills/linked/a.md", change)
        assert not is_installed, (
            "Expected a new pause once a file behind a linked folder changed, but it was installed."
        )


@approvals.must("APPR-18", "A different set of files needs a new approval.", basis=BOTH_PAGES)
@relies_on(catalog.gate)
def test_merged_files(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = approve_install(seraph_host, seraph_packages.high_risk().write("zz1", "A").write("zz2", "B"))
    # A digest that does not mark where a file ends reads both trees as the same bytes.
    with package.changed({"zz1": "Azz2\0B", "zz2": None}):
        seraph_host.install(package).expect_pause("again once two files are merged into one")


@approvals.should("APPR-19", "An invalid package is refused, not paused; an unknown approval is 404.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_invalid_is_not_paused(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    reply = seraph_host.install(with_missing_file(seraph_packages.high_risk()))
    assert not reply.paused, "Expected an invalid high-risk package to be refused at once, but it paused for approval."
    reply.expect_refusal("for an invalid package")
    for decision in ("approve", "deny"):
        status = seraph_host.decide(seraph_packages.unique_name(), decision).status
        expect(status, 404, f"the status of a request to {decision} an unknown approval")
