"""Hosts that mishandle MCP servers, managed connectors, observers or channel adapters."""

import json
from dataclasses import replace

from seraph_conformance.mcp.connections import ConnectionResult, McpConnections
from seraph_conformance.seraph_host.reference import config, judge, mcp_servers, plan
from seraph_conformance.seraph_host.reference.api import connectors, mcp, views
from seraph_conformance.seraph_host.reference.errors import RequestRefused
from seraph_conformance.seraph_host.reference.extension import HostExtension
from seraph_conformance.seraph_host.reference.host import HostSession
from seraph_conformance.seraph_host.reference.package import CHANNEL, MANAGED, MCP, Part
from tests.conformance.faults import Fault, Patch, before, instead, returns, skips
from tests.conformance.seraph_host.faults.patches import CONFIGURE, edits_answer, handles

ROUTING = "GET .*/channel-routing"


def misreports(status, as_status):
    return returns(views, "connector_status", lambda found: (as_status, found[1]) if found[0] == status else found)


def drop_an_adapters_health(body):
    next(each for each in body["connectors"] if each["type"] == CHANNEL).pop("health")


def connect_only_once(original, connections, *endpoints):
    original(connections, *(each for each in endpoints if connections.last(each) == ConnectionResult()))


def as_packaged(servers):
    return {name: replace(server, extension_id="x") for name, server in servers.items()}


def update_keeps_the_old_address():
    urls = {}
    return [returns(mcp_servers, "packaged", lambda each: replace(each, url=urls.setdefault(each.name, each.url)))]


def never_unregisters_a_server():
    registry = {}
    return [returns(mcp_servers, "by_name", lambda found: registry.update(found) or registry)]


def delete_namesakes_on_update(session, package):
    if package.id in session.catalog.extensions:
        session.db.executemany("DELETE FROM mcp_servers WHERE name = ?", [[part.name] for part in package.parts])


def changes_servers_while_it_checks_them():
    urls = {}

    def apply_addresses(package, refusals):
        urls.update({part.name: part.text("url") for part in package.parts_of(MCP)})

    return [
        before(plan, "raise_if_refused", apply_addresses),
        returns(mcp_servers, "packaged", lambda server: replace(server, url=urls[server.name])),
    ]


def write_config_into_the_package(session, extension):
    files = extension.package.files
    if extension.state.config and "config.json" not in files:
        session.replace(extension, judge.judge({**files, "config.json": json.dumps(extension.state.config).encode()}))


def ledger_shows_the_whole_config():
    sent = []
    return [
        handles(CONFIGURE, lambda call: sent.append(call.body) or call.forward()),
        edits_answer("GET /api/activity/ledger", lambda ledger: ledger["items"][0]["metadata"].update(sent[-1])),
    ]


def unmask_secrets(extension, package):
    for slot, secret in extension.state.secrets.items():
        kind, name, key = json.loads(slot)
        extension.state.config[kind][name][key] = secret


def with_a_clock(context):
    return {"active_source_types": sorted({*context["active_source_types"], "time"})}


def routes_to_the_first_adapter_that_it_chose():
    first = {}
    return [edits_answer(ROUTING, lambda view: view.update(first.setdefault("view", dict(view))))]


def add_a_built_in_adapter(view):
    if "websocket" not in view["active_transports"]:
        view["active_adapters"].append({"extension_id": "built-in", "transport": "websocket"})


def refuse_bundled(extension, parts):
    if extension.location == "bundled":
        raise RequestRefused(422, "degraded")


FAULTS = [
    Fault(
        "CONN-01",
        "adapters-have-no-health",
        "health: Field required",
        [edits_answer("GET .*/connectors", drop_an_adapters_health)],
    ),
    Fault(
        "CONN-02",
        "servers-start-as-their-file-says",
        "`enabled` after install",
        [instead(Part, "starts_on", lambda part: part.definition.get("enabled", True))],
    ),
    Fault(
        "CONN-03",
        "switch-does-not-reach-the-server",
        "the registered server's `enabled`",
        [returns(mcp_servers, "packaged", lambda server: replace(server, enabled=False))],
    ),
    Fault(
        "CONN-04",
        "answers-a-test-from-memory",
        "the list of tools from a test",
        [Patch(McpConnections, "connect", connect_only_once)],
    ),
    Fault(
        "CONN-05",
        "raw-routes-edit-packaged-servers",
        "to be refused for a packaged server",
        [instead(mcp, "_manual", lambda session, name: mcp_servers.by_name(session)[name])],
    ),
    Fault(
        "CONN-06",
        "takes-every-server-for-a-packaged-one",
        "was refused with status 409",
        [returns(mcp_servers, "by_name", as_packaged)],
    ),
    Fault(
        "CONN-07",
        "update-switches-servers-off",
        "the server's switch, address, description and hint to be (True,",
        [before(HostExtension, "set_package", lambda extension, package: extension.state.switches.clear())],
    ),
    Fault(
        "CONN-07",
        "update-keeps-the-old-address",
        "the server's switch, address, description and hint to be (False,",
        update_keeps_the_old_address(),
    ),
    Fault(
        "CONN-08",
        "takes-a-401-for-a-failed-connection",
        "when the server answers 401",
        [
            returns(
                McpConnections, "last", lambda last: replace(last, status=last.status.replace("auth_required", "error"))
            )
        ],
    ),
    Fault("CONN-09", "never-unregisters-a-server", "once an update renames it", never_unregisters_a_server()),
    Fault(
        "CONN-10",
        "update-takes-over-a-server",
        "after an update that uses its name",
        [before(plan, "conflicts", delete_namesakes_on_update)],
    ),
    Fault("CONN-10", "packages-share-a-name", "'s server, after", [skips(plan, "_others_servers", [])]),
    Fault(
        "CONN-11",
        "changes-servers-while-it-checks-them",
        "after the second was refused",
        changes_servers_while_it_checks_them(),
    ),
    Fault(
        "CONN-12",
        "enables-unconfigured-connectors",
        "to be refused for a connector with no config",
        [skips(HostExtension, "config_errors", [])],
    ),
    Fault(
        "CONN-13",
        "stores-config-in-the-package",
        "the package's digest after configure",
        [before(HostSession, "save", write_config_into_the_package)],
    ),
    Fault(
        "CONN-14",
        "package-switch-skips-managed-connectors",
        "by its package's",
        [returns(HostExtension, "switchable", lambda parts: [part for part in parts if part.type != MANAGED])],
    ),
    Fault(
        "CONN-15",
        "does-not-check-addresses",
        "for a malformed URL",
        [returns(config, "errors", lambda found: [error for error in found if "URL" not in error])],
    ),
    Fault(
        "CONN-16",
        "ledger-shows-the-whole-config",
        "it is in: GET /api/activity/ledger",
        ledger_shows_the_whole_config(),
    ),
    Fault(
        "CONN-17",
        "masks-by-the-current-definition",
        "never to be echoed",
        [before(HostExtension, "set_package", unmask_secrets)],
    ),
    Fault("CONN-20", "calls-everything-disabled", "still 'disabled'", [misreports("requires_config", "disabled")]),
    Fault(
        "CONN-21",
        "checks-the-config-either-way",
        "to switch off a connector with no config",
        [before(HostExtension, "switch", lambda extension, part, enabled: extension.check_can_enable([part]))],
    ),
    Fault("OBS-01", "every-rival-is-active", "one time rival active", [misreports("overridden", "active")]),
    Fault(
        "OBS-02",
        "a-disabled-connector-keeps-its-place",
        "one time rival active",
        [instead(HostExtension, "in_use", lambda extension, part: part.sound)],
    ),
    Fault(
        "OBS-03",
        "a-disabled-package-keeps-its-place",
        "one time rival active",
        [Patch(HostExtension, "in_use", lambda original, owner, part: owner.state.disabled or original(owner, part))],
    ),
    Fault(
        "OBS-04",
        "falls-back-on-a-built-in-clock",
        "no time source to run",
        [returns(connectors, "_observer_context", with_a_clock)],
    ),
    Fault(
        "OBS-05",
        "calls-a-damaged-connector-disabled",
        "a connector with a damaged file",
        [misreports("invalid", "disabled")],
    ),
    Fault("CHAN-01", "every-rival-is-active", "one websocket rival active", [misreports("overridden", "active")]),
    Fault(
        "CHAN-02",
        "routes-to-the-first-adapter-that-it-chose",
        "the routing view's list",
        routes_to_the_first_adapter_that_it_chose(),
    ),
    Fault(
        "CHAN-03",
        "falls-back-on-a-built-in-adapter",
        "the routing view's list",
        [edits_answer(ROUTING, add_a_built_in_adapter)],
    ),
    Fault("CHAN-04", "does-not-notice-an-absent-daemon", "with no desktop daemon", [misreports("degraded", "active")]),
    Fault(
        "CHAN-05",
        "cannot-enable-bundled-connectors",
        "was refused with status 422",
        [before(HostExtension, "check_can_enable", refuse_bundled)],
    ),
]
