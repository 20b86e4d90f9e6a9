"""Lifecycle actions leave a record, in the audit log and in the activity ledger."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from seraph_conformance.core import Group
from seraph_conformance.seraph_host.checks import OBSERVED, OVERVIEW
from seraph_conformance.seraph_host.checks.common import (
    expect,
    installed,
    is_about,
    with_dangling_link,
    with_missing_file,
)
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.reply import Reply
from seraph_conformance.seraph_host.sample_packages import PackageBuilder, SamplePackage

audit = Group("audit")


@dataclass(frozen=True)
class AuditRecord:
    action: str
    succeeded: bool
    has_error: bool

    @classmethod
    def of(cls, details: dict[str, Any], *, failed: bool) -> "AuditRecord":
        return cls(str(details.get("action")), not failed, bool(details.get("error")))

    def __str__(self) -> str:
        if self.succeeded:
            return f"{self.action} succeeded"
        return f"{self.action} failed" + ("" if self.has_error else " with no error")


def take_audited_actions(host: HostClient, package: SamplePackage) -> Iterator[str]:
    """Take each audited action in turn, and yield its name."""
    skill = package["skill"].reference
    actions: dict[str, Callable[[], Reply[Any]]] = {
        "validate": lambda: host.validate(package),
        "install": lambda: host.install(package),
        "update": lambda: host.update(package.copy(version="2.0.0")),
        "disable": lambda: host.disable(package),
        "enable": lambda: host.enable(package),
        "configure": lambda: host.configure(package, {"note": "audited"}),
        "save_source": lambda: host.save_source(package, skill, package.read(skill) + "Edited.\n"),
        "remove": lambda: host.remove(package),
    }
    for name, act in actions.items():
        act().result()
        yield name


def audit_records(host: HostClient, package: SamplePackage) -> list[AuditRecord]:
    return [
        AuditRecord.of(event.details, failed="fail" in event.event_type or bool(event.details.get("error")))
        for event in host.audit_events()
        if event.details and is_about(event.details, package)
    ]


def ledger_records(host: HostClient, package: SamplePackage) -> list[AuditRecord]:
    return [
        AuditRecord.of(item.metadata, failed=item.status == "failed")
        for item in host.ledger()
        if item.kind == "extension" and item.metadata and is_about(item.metadata, package)
    ]


def expect_record(records: list[AuditRecord], action: str, succeeded: bool, place: str) -> None:
    if not any(
        each.action == action and each.succeeded == succeeded and (succeeded or each.has_error) for each in records
    ):
        found = ", ".join(map(str, records)) or "nothing"
        wanted = f"a successful {action}" if succeeded else f"a failed {action}, with its error,"
        raise AssertionError(f"Expected {wanted} in the {place}, but for this package it has: {found}.")


@audit.must(
    "AUDIT-01",
    "Validate, install, update, enable, disable, configure, source save and remove are audited.",
    basis=OVERVIEW,
)
def test_audit_log(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    for action in take_audited_actions(seraph_host, package):
        expect_record(audit_records(seraph_host, package), action, True, "audit log")


@audit.must("AUDIT-02", "The same eight actions appear in the activity ledger.", basis=OVERVIEW)
def test_ledger(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    actions = list(take_audited_actions(seraph_host, package))
    records = ledger_records(seraph_host, package)
    for action in actions:
        expect_record(records, action, True, "activity ledger")


@audit.must("AUDIT-03", "Refused actions are recorded as failed, with action, package and error.", basis=OVERVIEW)
def test_refusals(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    invalid = with_missing_file(seraph_packages.low_risk())
    seraph_host.install(invalid).expect_refusal("for an invalid package")
    expect_record(audit_records(seraph_host, invalid), "install", False, "audit log")
    package = installed(seraph_host, seraph_packages.low_risk())
    if seraph_host.save_source(package, package["skill"].reference, "No front matter.\n").approved().refused:
        expect_record(audit_records(seraph_host, package), "save_source", False, "audit log")
    expect_record(ledger_records(seraph_host, invalid), "install", False, "activity ledger")


@audit.must("AUDIT-04", "An action that fails midway is recorded too.", basis=OVERVIEW)
def test_failure_midway(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = with_dangling_link(seraph_packages)
    reply = seraph_host.install(package).approved()
    place = f"audit log (a package with a dangling link gave status {reply.status})"
    expect_record(audit_records(seraph_host, package), "install", reply.succeeded, place)


@audit.should("AUDIT-05", "Approval events match what was decided.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_approval_events(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.high_risk()
    approval_id = seraph_host.install(package).expect_pause()
    # Decisions name no approval, so this validation's event marks where ours begin.
    seraph_host.validate(package).expect_success()
    seraph_host.deny(approval_id)
    seraph_host.decide(approval_id, "approve")
    decisions = set()
    for event in seraph_host.audit_events():
        if is_about(event.details, package) and (event.details or {}).get("action") == "validate":
            break
        decisions.add(event.event_type)
    decisions &= {"approval_approved", "approval_denied"}
    expect(sorted(decisions), ["approval_denied"], "what is audited for a denial and a later attempt to approve")
