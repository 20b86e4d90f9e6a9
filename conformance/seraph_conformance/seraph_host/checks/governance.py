"""Review, quarantine, rollback, trust and scaffolding. No public page describes these routes, so none is a MUST."""

from seraph_conformance.core import Group
from seraph_conformance.seraph_host.checks import MANIFEST_REFERENCE, OBSERVED, OVERVIEW, implied
from seraph_conformance.seraph_host.checks.common import (
    expect,
    expect_absent,
    expect_all_off,
    install_enabled,
    known_digest,
    wrongly_signed,
)
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.options import DISPOSABLE
from seraph_conformance.seraph_host.sample_packages import PackageBuilder

governance = Group("governance")


@governance.should("GOV-01", "A review records the package's digest and gives a receipt.", basis=OBSERVED)
def test_review(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    digest = seraph_host.install(package).result().package_digest
    reply = seraph_host.govern(package, "review").approved()
    reply.expect_success()
    expect(reply.field("review", "reviewed_digest"), known_digest(digest), "review.reviewed_digest")
    assert reply.field("receipt"), "Expected a receipt for the review, but there is none."


@governance.should("GOV-02", "Quarantine switches a package off until its re-entry.", basis=OBSERVED)
def test_quarantine(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = install_enabled(seraph_host, seraph_packages.low_risk())
    seraph_host.govern(package, "quarantine").result()
    expect(seraph_host.inspect(package).status, "quarantined", "the package's status")
    expect_all_off(seraph_host, package, "in quarantine")
    seraph_host.enable(package).expect_refusal("for a quarantined package")
    seraph_host.govern(package, "reentry").result()
    extension = seraph_host.enable(package).result()
    expect((extension.status, extension.enabled), ("ready", True), "the status and `enabled` after re-entry and enable")


@governance.should("GOV-03", "Nothing in a quarantined package can come on.", basis=OBSERVED)
def test_quarantine_holds(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = install_enabled(seraph_host, seraph_packages.low_risk())
    seraph_host.govern(package, "quarantine").result()
    seraph_host.switch_by_name("skills", package["skill"].name, True)
    expect_all_off(seraph_host, package, "after a request to switch a quarantined skill on")
    newer = package.copy(version="2.0.0")
    newer.add_skill("added")
    seraph_host.update(newer).approved()
    expect_all_off(seraph_host, package, "after an update adds a skill to a quarantined package")


@governance.should("GOV-04", "Rollback restores the previous revision, and is refused without one.", basis=OBSERVED)
def test_rollback(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    digest = seraph_host.install(package).result().package_digest
    seraph_host.govern(package, "rollback").expect_refusal("for a package that was never updated")
    seraph_host.update(package.copy(version="2.0.0").drop("skill")).result()
    seraph_host.govern(package, "rollback").result()
    extension = seraph_host.inspect(package)
    expect((extension.version, extension.package_digest), ("1.0.0", digest), "the version and digest after rollback")


@governance.should("GOV-05", "A verified package with a wrong digest is not installed.", basis=OBSERVED)
def test_wrong_signature(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = wrongly_signed(seraph_packages)
    seraph_host.install(package).expect_refusal("for a signature that does not match the content")
    expect_absent(seraph_host, package, "after a refused install")


@governance.should("GOV-06", "A workspace package cannot pass as bundled.", basis=implied(OVERVIEW))
def test_claimed_trust(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    if (reply := seraph_host.install(seraph_packages.low_risk(trust="bundled")).approved()).refused:
        return
    extension = seraph_host.inspect(reply.expect_success().id)
    shown = {
        "location": extension.location,
        "trust": extension.trust,
        "governance.status": extension.extra("governance", "status"),
    }
    believed = {field: value for field, value in shown.items() if str(value).startswith("bundled")}
    assert not believed, f"Expected the host not to believe `trust: bundled`, but it shows {believed}."


@governance.should("GOV-07", "Scaffold makes a valid package and never overwrites one.", basis=OBSERVED)
def test_scaffold(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    name = seraph_packages.unique_name()
    seraph_host.scaffold(name, name).approved().expect_success()
    extension = seraph_host.inspect(name)
    expect((extension.status, extension.issues), ("ready", []), "the scaffolded package's status and issues")
    seraph_host.scaffold(name, name).approved().expect_refusal("for a name that is taken")


@governance.should("GOV-08", "Scaffold refuses an id in use.", basis=implied(MANIFEST_REFERENCE), needs=[DISPOSABLE])
def test_scaffold_taken_id(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    id = seraph_packages.unique_name()
    seraph_host.scaffold(id, id).approved().expect_success()
    if (reply := seraph_host.scaffold(seraph_packages.unique_name(), id).approved()).succeeded:
        seraph_host.remove(id).approved()  # There are two now, and the clean-up removes one.
        seraph_host.created_packages.add(id)
    reply.expect_refusal("for a new name with an id that is taken")


@governance.should("GOV-09", "Scaffold refuses an unknown type of contribution.", basis=OBSERVED)
def test_scaffold_unknown_type(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    name = seraph_packages.unique_name()
    seraph_host.scaffold(name, name, "gadgets").expect_refusal("for the type `gadgets`")
    expect_absent(seraph_host, name, "after a refused scaffold")
