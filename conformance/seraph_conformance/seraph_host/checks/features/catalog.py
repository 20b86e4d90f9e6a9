"""The features that checks on several topics use. A trial asks for the least that shows an effect."""

from seraph_conformance.seraph_host.checks.common import config_for, expect, is_about
from seraph_conformance.seraph_host.checks.features.feature import Feature, TrialSetup, feature
from seraph_conformance.seraph_host.client import MCP_SERVERS, HostClient
from seraph_conformance.seraph_host.sample_packages import MANIFEST, UNREACHABLE_URL, skill_text, workflow_text


@feature("validation", "VAL-01", "validate")
def validation(host: HostClient, setup: TrialSetup) -> None:
    expect(host.validate(setup.packages.low_risk()).expect_success().ok, True, "`ok` for a sound package")


@feature("a lifecycle plan", "VAL-02", needs=(validation,))
def planning(host: HostClient, setup: TrialSetup) -> None:
    expect(host.validate(setup.packages.low_risk()).expect_success().action, "install", "the recommended action")


@feature("install", "LIFE-01", "install")
def install(host: HostClient, setup: TrialSetup) -> None:
    _ = setup.package


@feature("the list of packages", "LIFE-02", "list", needs=(install,))
def listing(host: HostClient, setup: TrialSetup) -> None:
    id = setup.package.id
    expect(id in [each.id for each in host.extensions()], True, "an installed package's presence in the list")


@feature("inspection", "LIFE-02", "inspect", needs=(install,))
def inspection(host: HostClient, setup: TrialSetup) -> None:
    expect(host.inspect(setup.package).version, setup.package.manifest["version"], "the inspected version")


@feature("the lists of skills and workflows", "LIFE-04", "list_skills", "list_workflows", needs=(install,))
def runtime_lists(host: HostClient, setup: TrialSetup) -> None:
    expect(len(host.switches(setup.package)), 2, "the number of an installed package's skills and workflows")


@feature("disable", "LIFE-07", "disable", needs=(install,))
def disable(host: HostClient, setup: TrialSetup) -> None:
    expect(host.disable(setup.package).result().enabled, False, "`enabled` after disable")


@feature("enable", "LIFE-07", "enable", needs=(install,))
def enable(host: HostClient, setup: TrialSetup) -> None:
    expect(host.enable(setup.package).result().enabled, True, "`enabled` after enable")


@feature("remove", "LIFE-08", "remove", needs=(inspection,))
def remove(host: HostClient, setup: TrialSetup) -> None:
    package = setup.package
    del setup.package
    host.remove(package).result()
    expect(host.find(package), None, "a removed package")


@feature("configure", "LIFE-14", "configure", needs=(inspection,))
def configure(host: HostClient, setup: TrialSetup) -> None:
    host.configure(setup.package, {"note": "stored"}).result()
    expect(host.inspect(setup.package).config.get("note"), "stored", "a configured value")


@feature("update", "UPD-02", "update", needs=(inspection,))
def update(host: HostClient, setup: TrialSetup) -> None:
    setup.package = setup.package.copy(version=f"{int(setup.package.manifest['version'].partition('.')[0]) + 1}.0.0")
    host.update(setup.package).result()
    expect(host.inspect(setup.package).version, setup.package.manifest["version"], "the version after an update")


@feature("the approval gate", "APPR-01", needs=(install,))
def gate(host: HostClient, setup: TrialSetup) -> None:
    host.install(setup.packages.high_risk()).expect_pause("for a workflow that writes files")


@feature("the list of pending approvals", "APPR-04", "list_approvals", needs=(gate,))
def pending_list(host: HostClient, setup: TrialSetup) -> None:
    approval_id = host.install(setup.packages.high_risk()).expect_pause()
    expect(approval_id in [each.id for each in host.pending_approvals()], True, "a new approval's presence in the list")


@feature("approve", "APPR-05", "approve", needs=(gate,))
def approve(host: HostClient, setup: TrialSetup) -> None:
    host.install(setup.packages.high_risk()).result()


@feature("deny", "APPR-06", "deny", needs=(gate,))
def deny(host: HostClient, setup: TrialSetup) -> None:
    host.deny(host.install(setup.packages.high_risk()).expect_pause())


@feature("reading sources", "SRC-01", "read_source", needs=(install,))
def source_reading(host: HostClient, setup: TrialSetup) -> None:
    content = host.source(setup.package, MANIFEST).expect_success().content
    expect(setup.package.id in content, True, "the id's presence in the manifest that is read")


@feature("saving sources", "SRC-02", "save_source", needs=(source_reading,))
def source_saving(host: HostClient, setup: TrialSetup) -> None:
    for reference in (setup.package["skill"].reference, MANIFEST):
        host.save_source(setup.package, reference, setup.package.read(reference) + "# Saved.\n").result()
    content = host.source(setup.package, MANIFEST).expect_success().content
    expect("# Saved." in content, True, "a saved line's presence in the manifest")


@feature("drafts", "SRC-10", "save_skill", "save_workflow")
def drafts(host: HostClient, setup: TrialSetup) -> None:
    for kind, text_for in (("skills", skill_text), ("workflows", workflow_text)):
        host.save_draft(kind, text_for(setup.packages.unique_name())).result()


@feature("reload", "SRC-13", "reload_skills", "reload_workflows")
def reload(host: HostClient, setup: TrialSetup) -> None:
    host.reload()


@feature("packaged MCP servers", "CONN-01", needs=(approve,))
def mcp_packages(host: HostClient, setup: TrialSetup) -> None:
    package = setup.packages.empty(kind="connector-pack")
    package.add_mcp_server()
    host.install(package).result()


@feature("managed connectors and their list", "CONN-01", "list_connectors", needs=(install,))
def connector_list(host: HostClient, setup: TrialSetup) -> None:
    host.connector(setup.connector_pack, setup.connector_pack["service"].reference)


@feature("the connector test", "CONN-01", "test_connector", needs=(connector_list,))
def connector_test(host: HostClient, setup: TrialSetup) -> None:
    host.test_connector(setup.connector_pack, setup.connector_pack["service"].reference).result()


@feature("the connector switch", "CONN-14", "switch_connector", needs=(connector_list, configure))
def connector_switch(host: HostClient, setup: TrialSetup) -> None:
    package = setup.connector_pack
    host.configure(package, config_for(package, account="acme")).result()
    connector = host.switch_connector(package, package["service"].reference, True).result()
    expect(connector.enabled, True, "`enabled` of a connector that is switched on")


@feature("the raw MCP routes", "CONN-06", "list_servers", "add_server", "edit_server", "remove_server")
def raw_mcp_routes(host: HostClient, setup: TrialSetup) -> None:
    name = setup.packages.unique_name()
    host.add_mcp_server(name, UNREACHABLE_URL).result()
    expect(name in host.mcp_servers(), True, "an added server's presence in the list")
    host.request("PUT", f"{MCP_SERVERS}/{name}", {"url": UNREACHABLE_URL, "enabled": False}).result()
    host.remove_mcp_server(name).result()


@feature("the audit log", "AUDIT-01", "audit", needs=(install,))
def audit_log(host: HostClient, setup: TrialSetup) -> None:
    package = setup.package
    expect(any(is_about(each.details, package) for each in host.audit_events()), True, "an install's presence in it")


@feature("the activity ledger", "AUDIT-02", "ledger", needs=(install,))
def ledger(host: HostClient, setup: TrialSetup) -> None:
    package = setup.package
    expect(any(is_about(each.metadata, package) for each in host.ledger()), True, "an install's presence in it")


@feature("quarantine", "GOV-02", "quarantine", "reentry", needs=(inspection,))
def quarantine(host: HostClient, setup: TrialSetup) -> None:
    package = setup.package
    del setup.package  # No other trial could use it, if it stayed in quarantine.
    host.govern(package, "quarantine").result()
    expect(host.inspect(package).status, "quarantined", "the package's status")
    host.govern(package, "reentry").result()


@feature("rollback", "GOV-04", "rollback", needs=(update,))
def rollback(host: HostClient, setup: TrialSetup) -> None:
    update.trial(host, setup)
    host.govern(setup.package, "rollback").result()


@feature("scaffold", "GOV-07", "scaffold")
def scaffolding(host: HostClient, setup: TrialSetup) -> None:
    name = setup.packages.unique_name()
    host.scaffold(name, name).result()


FEATURES = tuple(value for value in list(globals().values()) if isinstance(value, Feature))
