"""Hosts whose approval gate leaks, and hosts whose records are incomplete."""

import threading
from dataclasses import replace
from uuid import uuid4

from seraph_conformance.seraph_host.reference import approvals, audit, judge, plan
from seraph_validator.core.files import Folder
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.seraph.model import digests
from tests.conformance.faults import Fault, Patch, before, instead, returns, skips
from tests.conformance.seraph_host.faults.patches import (
    FOLLOWS_LINKS_ANYWHERE,
    VALIDATE,
    crashes_on_dangling_links,
    edits_answer,
    handles,
    misjudges,
    misreads_manifest,
)


def never_pauses(ungated):
    return Patch(
        approvals, "require", lambda original, db, action, *rest: action == ungated or original(db, action, *rest)
    )


def ties_approvals_to_no(ignored, only=None):
    """Leave `path` or `digest` out of what an approval is tied to, for all actions or for one."""

    def fingerprint(original, action, path, digest, scope):
        bound = {"path": path, "digest": digest, "scope": scope}
        return original(action, **({**bound, ignored: ""} if only in (None, action) else bound))

    return Patch(approvals, "fingerprint_of", fingerprint)


def forget_tools_without_boundaries(manifest):
    if "execution_boundaries" not in manifest["permissions"]:
        manifest["permissions"]["tools"] = []


def reopen(db, approval_id, decision):
    db.execute("UPDATE approvals SET status = 'pending' WHERE id = ?", (approval_id,))


def digest_declared_files(package):
    return digests.digest_of(MemoryFiles(package.files), ["manifest.yaml", *(part.reference for part in package.parts)])


def revive_approvals_to_enable(db, *rest):
    db.execute("UPDATE approvals SET status = 'approved' WHERE status = 'consumed' AND request LIKE '%enable%'")


def take_disable_for_enable(original, action, *rest):
    return original(action.replace("disable", "enable"), *rest)


def checks_an_approval_and_uses_it_later():
    all_have_checked, in_turn = threading.Barrier(3, timeout=60), threading.Lock()

    def disable(call):
        if not (approved := call.sql("SELECT id FROM approvals WHERE status = 'approved'")):
            return call.forward()
        all_have_checked.wait()
        with in_turn:
            call.sql("UPDATE approvals SET status = 'approved' WHERE id = ?", *approved[0])
            return call.forward()

    return [handles("POST .*/disable", disable)]


def forecast_from_the_risk(body):
    profile = body["approval_profile"]
    profile["requires_lifecycle_approval"] = profile["risk_level"] != "low"


def digest_without_following_links(original, root):
    return replace(original(root), digest=digests.package_digest(Folder(str(root))))


def let_high_risk_through(original, package, refusals):
    if not package.approval_boundaries:
        original(package, refusals)


def does_not_audit(is_left_out):
    def record(original, db, details, error=None):
        if not is_left_out(details["action"], error):
            original(db, details, error)

    return Patch(audit, "record_action", record)


def drop_saves(ledger):
    ledger["items"] = [item for item in ledger["items"] if item["metadata"]["action"] != "save_source"]


def audit_the_decision(db, approval_id, decision):
    audit.record(db, f"approval_{decision}", "extension_install", decision, {})


FAULTS = [
    Fault(
        "APPR-01",
        "installs-unasked",
        "to pause for approval for a workflow that writes files",
        [never_pauses("install")],
    ),
    Fault(
        "APPR-02",
        "forgets-one-boundary",
        "declares secret_read",
        [misjudges("approval_boundaries", lambda package: tuple({*package.approval_boundaries} - {"secret_read"}))],
    ),
    Fault(
        "APPR-03",
        "looks-at-declared-boundaries-only",
        "declares write_file and no boundary",
        [misreads_manifest(forget_tools_without_boundaries)],
    ),
    Fault(
        "APPR-04",
        "does-not-say-which-content-waits",
        "what the pending list says",
        [returns(approvals, "pending", lambda found: [{**each, "package_digest": None} for each in found])],
    ),
    Fault(
        "APPR-05",
        "loses-decisions",
        "to succeed once approved, but it paused",
        [skips(approvals, "decide", "approved")],
    ),
    Fault("APPR-06", "lets-the-last-decision-win", "once it has been denied", [before(approvals, "decide", reopen)]),
    Fault("APPR-07", "ties-approvals-to-no-content", "once a file is edited", [ties_approvals_to_no("digest")]),
    Fault(
        "APPR-07", "digests-declared-files-only", "once a file is added", [misjudges("digest", digest_declared_files)]
    ),
    Fault("APPR-08", "ties-approvals-to-no-path", "for a copy in another folder", [ties_approvals_to_no("path")]),
    Fault("APPR-09", "updates-unasked", "from low risk to high", [never_pauses("update")]),
    Fault(
        "APPR-09",
        "ties-an-update-to-no-content",
        "once the candidate is edited",
        [ties_approvals_to_no("digest", only="update")],
    ),
    Fault(
        "APPR-10",
        "ties-an-enable-to-no-content",
        "again after an update",
        [ties_approvals_to_no("digest", only="enable")],
    ),
    Fault(
        "APPR-11",
        "an-approval-to-enable-lasts-for-ever",
        "again once its approval is used",
        [before(approvals, "require", revive_approvals_to_enable)],
    ),
    Fault(
        "APPR-11",
        "takes-enable-and-disable-for-one-action",
        "when only an enable is approved",
        [Patch(approvals, "fingerprint_of", take_disable_for_enable)],
    ),
    Fault(
        "APPR-12",
        "checks-an-approval-and-uses-it-later",
        "they gave [200, 200, 200]",
        checks_an_approval_and_uses_it_later(),
    ),
    Fault(
        "APPR-13",
        "asks-anew-for-each-retry",
        "the approval_id of a retry",
        [instead(approvals, "fingerprint_of", lambda *_: uuid4().hex)],
    ),
    Fault(
        "APPR-14",
        "forecasts-from-use-alone",
        "requires_lifecycle_approval for a boundary that is only declared",
        [edits_answer(VALIDATE, forecast_from_the_risk)],
    ),
    Fault("APPR-15", "saves-unasked", "a manifest that adds workspace_write", [never_pauses("save_source")]),
    Fault("APPR-16", "rolls-back-unasked", "a revision that writes files", [never_pauses("rollback")]),
    Fault(
        "APPR-17",
        "copies-linked-folders-but-does-not-digest-them",
        "linked folder",
        [FOLLOWS_LINKS_ANYWHERE, Patch(judge, "read_package", digest_without_following_links)],
    ),
    Fault(
        "APPR-18",
        "digest-does-not-mark-where-a-file-ends",
        "once two files are merged",
        [misjudges("digest", lambda package: digests.package_digest(MemoryFiles(package.files)))],
    ),
    Fault(
        "APPR-19",
        "asks-before-it-validates",
        "refused at once, but it paused",
        [Patch(plan, "raise_if_refused", let_high_risk_through)],
    ),
    Fault(
        "AUDIT-01",
        "does-not-audit-configure",
        "a successful configure in the audit log",
        [does_not_audit(lambda action, error: action == "configure")],
    ),
    Fault(
        "AUDIT-02",
        "ledger-leaves-out-saves",
        "a successful save_source in the activity ledger",
        [edits_answer("GET /api/activity/ledger", drop_saves)],
    ),
    Fault("AUDIT-03", "audits-successes-only", "a failed install", [does_not_audit(lambda action, error: error)]),
    Fault("AUDIT-04", "crashes-on-dangling-links", "dangling link gave status 500", [crashes_on_dangling_links()]),
    Fault(
        "AUDIT-05",
        "audits-decisions-that-had-no-effect",
        "a later attempt to approve",
        [before(approvals, "decide", audit_the_decision)],
    ),
]
