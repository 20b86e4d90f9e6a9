"""Hosts whose approval gate leaks, and hosts whose records are incomplete."""

import threading
from dataclasses import replace
from uuid import uuid4

from seraph_conformance.seraph_host.reference import approvals, audit, judge, plan
from seraph_validator.core.files import Folder
from seraph_validator.core.files.memory import MemoryFiles
from seraph_validator.dialects.seraph.model import digests
from tests.conformance.seraph_host.faults import shared
from tests.conformance.seraph_host.faults.rig import fault


@fault("APPR-01", "to pause for approval for a workflow that writes files")
def installs_unasked(rig):
    rig.ungate("install")


@fault("APPR-02", "declares secret_read")
def forgets_one_boundary(rig):
    rig.misjudge(approval_boundaries=lambda package: tuple({*package.approval_boundaries} - {"secret_read"}))


@fault("APPR-03", "declares write_file and no boundary")
def looks_at_declared_boundaries_only(rig):
    rig.misread_manifest(lambda manifest: manifest["permissions"].update(tools=[]))


@fault("APPR-04", "what the pending list says")
def does_not_say_which_content_waits(rig):
    rig.alter(approvals.pending, lambda found: [{**each, "package_digest": None} for each in found])


@fault("APPR-05", "to succeed once approved, but it paused")
def loses_decisions(rig):
    rig.stub(approvals.decide, "approved")


@fault("APPR-06", "once it has been denied")
def lets_the_last_decision_win(rig):
    def decide(real, db, approval_id, decision):
        db.execute("UPDATE approvals SET status = 'pending' WHERE id = ?", (approval_id,))
        return real(db, approval_id, decision)

    rig.wrap(approvals.decide, decide)


@fault("APPR-07", "once a file is edited")
def ties_approvals_to_no_content(rig):
    rig.unbind("digest")


@fault("APPR-07", "once a file is added")
def digests_declared_files_only(rig):
    def digest(package):
        return digests.digest_of(
            MemoryFiles(package.files), ["manifest.yaml", *(part.reference for part in package.parts)]
        )

    rig.misjudge(digest=digest)


@fault("APPR-08", "for a copy in another folder")
def ties_approvals_to_no_path(rig):
    rig.unbind("path")


@fault("APPR-09", "from low risk to high")
def updates_unasked(rig):
    rig.ungate("update")


@fault("APPR-09", "once the candidate is edited")
def ties_an_update_to_no_content(rig):
    rig.unbind("digest", only="update")


@fault("APPR-10", "again after an update")
def ties_an_enable_to_no_content(rig):
    rig.unbind("digest", only="enable")


@fault("APPR-11", "again once its approval is used")
def an_approval_to_enable_lasts_for_ever(rig):
    def require(real, db, *rest):
        db.execute("UPDATE approvals SET status = 'approved' WHERE status = 'consumed' AND request LIKE '%enable%'")
        real(db, *rest)

    rig.wrap(approvals.require, require)


@fault("APPR-11", "when only an enable is approved")
def takes_enable_and_disable_for_one_action(rig):
    rig.wrap(approvals.fingerprint_of, lambda real, action, *rest: real(action.replace("disable", "enable"), *rest))


@fault("APPR-12", "they gave [200, 200, 200]")
def checks_an_approval_and_uses_it_later(rig):
    all_have_checked, in_turn = threading.Barrier(3, timeout=60), threading.Lock()

    @rig.handle("POST .*/disable")
    def disable(call):
        if not (approved := rig.sql("SELECT id FROM approvals WHERE status = 'approved'")):
            return call.forward()
        all_have_checked.wait()
        with in_turn:
            rig.sql("UPDATE approvals SET status = 'approved' WHERE id = ?", *approved[0])
            return call.forward()


@fault("APPR-13", "the approval_id of a retry")
def asks_anew_for_each_retry(rig):
    rig.alter(approvals.fingerprint_of, lambda _: uuid4().hex)


@fault("APPR-14", "requires_lifecycle_approval for a boundary that is only declared")
def forecasts_from_use_alone(rig):
    def forecast(profile):
        profile["requires_lifecycle_approval"] = profile["risk_level"] != "low"

    rig.edit_answer("POST .*/validate", lambda body: forecast(body["approval_profile"]))


@fault("APPR-15", "a manifest that adds workspace_write")
def saves_unasked(rig):
    rig.ungate("save_source")


@fault("APPR-16", "a revision that writes files")
def rolls_back_unasked(rig):
    rig.ungate("rollback")


@fault("APPR-17", "linked folder")
def copies_linked_folders_but_does_not_digest_them(rig):
    shared.follow_links_anywhere(rig)
    rig.wrap(
        judge.read_package, lambda real, root: replace(real(root), digest=digests.package_digest(Folder(str(root))))
    )


@fault("APPR-18", "once two files are merged")
def digest_does_not_mark_where_a_file_ends(rig):
    rig.misjudge(digest=lambda package: digests.package_digest(MemoryFiles(package.files)))


@fault("APPR-19", "refused at once, but it paused")
def asks_before_it_validates(rig):
    rig.wrap(plan.insist, lambda real, package, refusals: package.approval_boundaries or real(package, refusals))


@fault("AUDIT-01", "a successful configure in the audit log")
def does_not_audit_configure(rig):
    rig.wrap(
        audit.record_action, lambda real, db, about, **more: about["action"] == "configure" or real(db, about, **more)
    )


@fault("AUDIT-02", "a successful save_source in the activity ledger")
def ledger_leaves_out_saves(rig):
    def drop_saves(ledger):
        ledger["items"] = [item for item in ledger["items"] if item["metadata"]["action"] != "save_source"]

    rig.edit_answer("GET /api/activity/ledger", drop_saves)


@fault("AUDIT-03", "a failed install")
def audits_successes_only(rig):
    rig.wrap(audit.record_action, lambda real, db, details, error=None: error or real(db, details))


fault("AUDIT-04", "dangling link gave status 500")(shared.crash_on_dangling_links)


@fault("AUDIT-05", "a later attempt to approve")
def audits_decisions_that_had_no_effect(rig):
    def decide(real, db, approval_id, decision):
        audit.record(db, f"approval_{decision}", "extension_install", decision, {})
        return real(db, approval_id, decision)

    rig.wrap(approvals.decide, decide)
