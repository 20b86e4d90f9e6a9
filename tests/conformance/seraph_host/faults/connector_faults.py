"""Hosts that mishandle MCP servers, managed connectors, observers or channel adapters."""

import json
from dataclasses import replace

from seraph_conformance.seraph_host.reference import config, judge, mcp_servers, plan
from seraph_conformance.seraph_host.reference.errors import Refusal
from seraph_conformance.seraph_host.reference.extension import Extension
from seraph_conformance.seraph_host.reference.host import Session
from seraph_conformance.seraph_host.reference.links import Link, Links
from seraph_conformance.seraph_host.reference.package import CHANNEL, MANAGED, MCP, Package, Part
from seraph_conformance.seraph_host.reference.routes import mcp, selection
from tests.conformance.seraph_host.faults.rig import fault

ROUTING = "GET .*/channel-routing"


@fault("CONN-01", "health: Field required")
def adapters_have_no_health(rig):
    def drop_health(body):
        next(each for each in body["connectors"] if each["type"] == CHANNEL).pop("health")

    rig.edit_answer("GET .*/connectors", drop_health)


@fault("CONN-02", "`enabled` after install")
def servers_start_as_their_file_says(rig):
    rig.monkeypatch.setattr(Part, "starts_on", property(lambda part: part.definition.get("enabled", True)))


@fault("CONN-03", "the registered server's `enabled`")
def switch_does_not_reach_the_server(rig):
    rig.alter(mcp_servers.packaged, lambda server: replace(server, enabled=False))


@fault("CONN-04", "the list of tools from a test")
def answers_a_test_from_memory(rig):
    rig.wrap(
        Links.connect, lambda real, links, *all: real(links, *(each for each in all if links.last(each) == Link()))
    )


@fault("CONN-05", "to be refused for a packaged server")
def raw_routes_edit_packaged_servers(rig):
    rig.wrap(mcp._manual, lambda _, session, name: mcp_servers.by_name(session)[name])


@fault("CONN-06", "was refused with status 409")
def takes_every_server_for_a_packaged_one(rig):
    rig.alter(mcp_servers.by_name, lambda found: {name: replace(found[name], extension_id="x") for name in found})


@fault("CONN-07", "the server's switch, address, description and hint to be (True,")
def update_switches_servers_off(rig):
    rig.wrap(Extension.adopt, lambda real, owner, package: owner.state.switches.clear() or real(owner, package))


@fault("CONN-07", "the server's switch, address, description and hint to be (False,")
def update_keeps_the_old_address(rig):
    urls = {}
    rig.alter(mcp_servers.packaged, lambda server: replace(server, url=urls.setdefault(server.name, server.url)))


@fault("CONN-08", "when the server answers 401")
def takes_a_401_for_a_failed_connection(rig):
    rig.alter(Links.last, lambda link: replace(link, status=link.status.replace("auth_required", "error")))


@fault("CONN-09", "once an update renames it")
def never_unregisters_a_server(rig):
    registry = {}
    rig.alter(mcp_servers.by_name, lambda found: registry.update(found) or registry)


@fault("CONN-10", "after an update that uses its name")
def update_takes_over_a_server(rig):
    def conflicts(real, session, package):
        if package.id in session.catalog.extensions:
            session.db.executemany("DELETE FROM mcp_servers WHERE name = ?", [[part.name] for part in package.parts])
        return real(session, package)

    rig.wrap(plan.conflicts, conflicts)


@fault("CONN-11", "after the second was refused")
def changes_servers_while_it_checks_them(rig):
    urls = {}

    def insist(real, package, refusals):
        urls.update({part.name: part.text("url") for part in package.parts_of(MCP)})
        real(package, refusals)

    rig.wrap(plan.insist, insist)
    rig.alter(mcp_servers.packaged, lambda server: replace(server, url=urls[server.name]))


@fault("CONN-12", "to be refused for a connector with no config")
def enables_unconfigured_connectors(rig):
    rig.stub(Extension.config_errors, [])


@fault("CONN-13", "the package's digest after configure")
def stores_config_in_the_package(rig):
    def save(real, session, extension):
        files = extension.package.files
        if extension.state.config and "config.json" not in files:
            session.replace(
                extension, judge.judge({**files, "config.json": json.dumps(extension.state.config).encode()})
            )
        real(session, extension)

    rig.wrap(Session.save, save)


@fault("CONN-14", "by its package's")
def package_switch_skips_managed_connectors(rig):
    rig.wrap(Package.parts_of, lambda real, package, *types: real(package, *without_managed(types)))


def without_managed(types):
    return [kind for kind in types if kind != MANAGED or "skills" not in types]


@fault("CONN-15", "for a malformed URL")
def does_not_check_addresses(rig):
    rig.alter(config.errors, lambda found: [error for error in found if "URL" not in error])


@fault("CONN-16", "it is in: GET /api/activity/ledger")
def ledger_shows_the_whole_config(rig):
    sent = []
    rig.handle("POST .*/configure")(lambda call: sent.append(call.body) or call.forward())
    rig.edit_answer("GET /api/activity/ledger", lambda ledger: ledger["items"][0]["metadata"].update(sent[-1]))


@fault("CONN-17", "never to be echoed")
def masks_by_the_current_definition(rig):
    def adopt(real, extension, package):
        for slot, secret in extension.state.secrets.items():
            kind, name, key = json.loads(slot)
            extension.state.config[kind][name][key] = secret
        real(extension, package)

    rig.wrap(Extension.adopt, adopt)


@fault("OBS-01", "one time rival active")
@fault("CHAN-01", "one websocket rival active")
def every_rival_is_active(rig):
    rig.misreport("overridden", "active")


@fault("OBS-02", "one time rival active")
def a_disabled_connector_keeps_its_place(rig):
    rig.wrap(Extension.in_use, lambda _, extension, part: part.sound)


@fault("OBS-03", "one time rival active")
def a_disabled_package_keeps_its_place(rig):
    rig.wrap(Extension.in_use, lambda real, extension, part: extension.state.disabled or real(extension, part))


@fault("OBS-04", "no time source to run")
def falls_back_on_a_built_in_clock(rig):
    rig.alter(
        selection._context, lambda found: {"active_source_types": sorted({*found["active_source_types"], "time"})}
    )


@fault("OBS-05", "a connector with a damaged file")
def calls_a_damaged_connector_disabled(rig):
    rig.misreport("invalid", "disabled")


@fault("CHAN-02", "the routing view's list")
def routes_to_the_first_adapter_that_it_chose(rig):
    first = {}
    rig.edit_answer(ROUTING, lambda view: view.update(first.setdefault("view", dict(view))))


@fault("CHAN-03", "the routing view's list")
def falls_back_on_a_built_in_adapter(rig):
    def add_fallback(view):
        if "websocket" not in view["active_transports"]:
            view["active_adapters"].append({"extension_id": "built-in", "transport": "websocket"})

    rig.edit_answer(ROUTING, add_fallback)


@fault("CHAN-04", "with no desktop daemon")
def does_not_notice_an_absent_daemon(rig):
    rig.misreport("degraded", "active")


@fault("CHAN-05", "was refused with status 422")
def cannot_enable_bundled_connectors(rig):
    def refuse_bundled(real, extension, parts):
        if extension.location == "bundled":
            raise Refusal(422, "degraded")
        real(extension, parts)

    rig.wrap(Extension.check_can_enable, refuse_bundled)
