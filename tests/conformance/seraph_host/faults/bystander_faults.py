"""Hosts whose requests change more than they name, lose falsy values, or have a way round the approval gate."""

from seraph_conformance.seraph_host.reference import approvals, mcp_servers
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.package import MCP
from tests.conformance.faults import Fault, Patch, after, before, instead, skips
from tests.conformance.seraph_host.faults.approval_faults import take_disable_for_enable
from tests.conformance.seraph_host.faults.patches import CONFIGURE, handles, misjudges

NEVER_CONNECTS = skips(mcp_servers, "connect")


def decides_all(only, where="1"):
    def decide(db, approval_id, decision):
        if decision == only:
            query = f"UPDATE approvals SET status = :decision WHERE status = 'pending' AND {where}"
            db.execute(query, {"decision": decision, "id": approval_id})

    return after(approvals, "decide", decide)


SAME_PACKAGE = (
    "json_extract(request, '$.extension_id') = "
    "(SELECT json_extract(request, '$.extension_id') FROM approvals WHERE id = :id)"
)


def lists_denied_as_pending(original, db, limit):
    return [*original(db, limit), *map(dict, db.execute("SELECT id FROM approvals WHERE status = 'denied'"))]


def gate_unless(is_exempt):
    def require(original, db, action, extension, scope=None):
        if not is_exempt(action, extension, scope):
            original(db, action, extension, scope)

    return Patch(approvals, "require_for", require)


def has_only_servers(package):
    return all(part.type == MCP for part in package.parts)


def rewrites_config(change):
    return handles(CONFIGURE, lambda call: call.forward(config=change(call.body["config"])))


def switches_on_after(route):
    def handler(call):
        response = call.forward()
        if response.is_success:
            with call.host.session() as session:
                for extension in session.catalog.extensions.values():
                    extension.switch_all(True)
                    session.save(extension)
        return response

    return handles(route, handler)


def also_for_lookalikes(route, is_alike):
    """Send the request again for every other package whose id is alike."""

    def handler(call):
        named = call.target.partition("?")[0].split("/")[3]
        for (id,) in call.sql("SELECT id FROM extensions"):
            if id != named and is_alike(id, named):
                call.send(call.method, call.target.replace(named, id), call.content)
        return call.forward()

    return handles(route, handler)


def forget_state_by_pattern(session, extension):
    session.db.execute("DELETE FROM extensions WHERE id LIKE ?", (extension.id,))


def switch_by_prefix(extension, named, enabled):
    extension.state.switches.update({each.key: enabled for each in extension.switchable if named.name in each.name})


def remove_servers_by_prefix(call):
    response = call.forward()
    call.sql("DELETE FROM mcp_servers WHERE name LIKE ? || '%'", call.target.strip("?").rpartition("/")[2])
    return response


def without_boundaries_of_servers(package):
    return () if has_only_servers(package) and not package.manifest.permissions.execution_boundaries else ("some",)


FAULTS = [
    Fault(
        "APPR-20", "approving-one-approves-all", "only another package's install is approved", [decides_all("approved")]
    ),
    Fault("APPR-20", "denying-one-denies-all", "was denied before", [decides_all("denied")]),
    Fault(
        "APPR-20",
        "approves-everything-about-a-package",
        "the same package's enable is approved",
        [decides_all("approved", SAME_PACKAGE)],
    ),
    Fault(
        "APPR-21",
        "a-denied-approval-stays-pending",
        "after a denial",
        [Patch(approvals, "pending", lists_denied_as_pending)],
    ),
    Fault(
        "APPR-03",
        "does-not-look-at-the-content",
        "an MCP server whose package declares no boundary",
        [
            misjudges(
                "approval_boundaries",
                lambda package: package.approval_boundaries and without_boundaries_of_servers(package),
            )
        ],
    ),
    Fault(
        "APPR-10",
        "enables-servers-unasked",
        "for a package with an MCP server",
        [NEVER_CONNECTS, gate_unless(lambda action, extension, scope: has_only_servers(extension.package))],
    ),
    Fault(
        "APPR-22",
        "switches-connectors-unasked",
        "to pause for approval for an MCP server",
        [NEVER_CONNECTS, gate_unless(lambda action, extension, scope: isinstance(scope, str))],
    ),
    Fault(
        "APPR-22",
        "ties-a-switch-to-no-connector",
        "when only another connector is approved",
        [Patch(approvals, "require_for", lambda original, db, action, owner, scope=None: original(db, action, owner))],
    ),
    Fault(
        "APPR-22",
        "takes-off-and-on-for-one-action",
        "when only switching it off is approved",
        [Patch(approvals, "fingerprint_of", take_disable_for_enable)],
    ),
    Fault(
        "APPR-23",
        "switches-workflows-unasked",
        "to switch the workflow on",
        [gate_unless(lambda action, extension, scope: str(scope).startswith("workflows/"))],
    ),
    Fault(
        "APPR-24", "re-entry-switches-on", "after a quarantine and a re-entry", [switches_on_after("POST .*/reentry")]
    ),
    Fault("APPR-24", "rollback-switches-on", "after a rollback", [switches_on_after("POST .*/rollback")]),
    Fault(
        "LIFE-14",
        "configure-drops-false-and-0",
        "but it has no such key",
        [rewrites_config(lambda config: {key: value for key, value in config.items() if value not in (False, 0)})],
    ),
    Fault(
        "LIFE-14",
        "stores-false-as-0",
        "the config in the answer",
        [rewrites_config(lambda config: {key: 0 if value is False else value for key, value in config.items()})],
    ),
    Fault(
        "LIFE-19",
        "disables-by-prefix",
        "a_b.c after an install, a configure and a disable",
        [also_for_lookalikes("POST .*/disable", str.startswith)],
    ),
    Fault(
        "LIFE-19",
        "enables-the-ids-that-the-path-contains",
        ".a after an enable",
        [also_for_lookalikes("POST .*/enable", lambda id, named: id in named)],
    ),
    Fault(
        "LIFE-19",
        "removes-by-sql-pattern",
        "axb after the removal",
        [before(HostSession, "remove", forget_state_by_pattern)],
    ),
    Fault(
        "LIFE-20",
        "configure-drops-null",
        "the config in the answer",
        [rewrites_config(lambda config: {key: value for key, value in config.items() if value is not None})],
    ),
    Fault("LIFE-21", "switches-by-prefix", "is switched", [instead(HostExtension, "switch", switch_by_prefix)]),
    Fault(
        "SRC-14", "a-save-switches-on", "`enabled` and the config after a save", [switches_on_after("POST .*/source")]
    ),
    Fault(
        "CONN-18", "switches-by-prefix", "once one is switched on", [instead(HostExtension, "switch", switch_by_prefix)]
    ),
    Fault(
        "CONN-19",
        "removes-by-prefix",
        "after the removal of one",
        [handles("DELETE /api/mcp", remove_servers_by_prefix)],
    ),
]
