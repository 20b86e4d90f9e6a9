"""Connector health, and MCP servers that come in packages."""

from typing import Any

from seraph_conformance.core import Group, skip
from seraph_conformance.mcp.server import McpTestServer
from seraph_conformance.seraph_host.checks import OBSERVED, OVERVIEW
from seraph_conformance.seraph_host.checks.common import expect, installed
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import MCP_SERVERS, NO_ROUTE, HostClient
from seraph_conformance.seraph_host.models import McpServer
from seraph_conformance.seraph_host.options import DISPOSABLE, MCP
from seraph_conformance.seraph_host.sample_packages import UNREACHABLE_URL, PackageBuilder, SamplePackage

connectors = Group("connectors")

OTHER_URL = f"{UNREACHABLE_URL}/other"


def with_server(host: HostClient, packages: PackageBuilder, **fields: Any) -> SamplePackage:
    package = packages.empty(kind="connector-pack")
    package.add_mcp_server(**fields)
    return installed(host, package)


def with_live_server(host: HostClient, packages: PackageBuilder, server: McpTestServer, **fields: Any) -> SamplePackage:
    package = with_server(host, packages, url=server.url, **fields)
    host.switch_connector(package, package["server"].reference, True).result()
    return package


def get_server(host: HostClient, name: str) -> McpServer:
    if (server := host.mcp_servers().get(name)) is None:
        raise AssertionError(f"Expected {name} among the host's MCP servers, but it is not there.")
    return server


def expect_unregistered(host: HostClient, name: str, when: str) -> None:
    if name in host.mcp_servers():
        raise AssertionError(f"Expected {name} to leave the host's MCP servers {when}, but it is still there.")


@connectors.must("CONN-01", "All four types of connector report their health in one shape.", basis=OVERVIEW)
def test_health_shape(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty(kind="connector-pack")
    # The observer and the adapter are off, so that they displace none of the host's own.
    types = {
        package.add_mcp_server().reference: "mcp_servers",
        package.add_managed_connector().reference: "managed_connectors",
        package.add_observer(enabled=False).reference: "observer_definitions",
        package.add_channel(enabled=False).reference: "channel_adapters",
    }
    listed = seraph_host.connectors(installed(seraph_host, package))
    expect({reference: each.type for reference, each in listed.items()}, types, "the connectors' types")
    for reference, connector in listed.items():
        assert connector.name, f"Expected the connector {reference} to have a name, but it has none."
        assert connector.enabled is not None, f"Expected the connector {reference} to have `enabled`, but it has not."
        if not connector.enabled:
            expect(connector.health.ready, False, f"`ready` of {reference}, which is off,")
        seraph_host.test_connector(package, reference).expect_success(f"for {reference}, whatever the test finds")


@connectors.should("CONN-02", "An MCP server installs switched off, and leaves with its package.", basis=OBSERVED)
@relies_on(catalog.mcp_packages)
def test_server_installs_off(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = with_server(seraph_host, seraph_packages, enabled=True)
    server = package["server"]
    expect(seraph_host.connector(package, server.reference).enabled, False, "the connector's `enabled` after install")
    expect(get_server(seraph_host, server.name).enabled, False, "the registered server's `enabled` after install")
    seraph_host.remove(package).result()
    expect_unregistered(seraph_host, server.name, "with its package")


@connectors.must("CONN-03", "The connector route switches a packaged MCP server.", basis=OVERVIEW, needs=[MCP])
@relies_on(catalog.mcp_packages)
def test_switch_server(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_mcp_server: McpTestServer
) -> None:
    package = with_server(seraph_host, seraph_packages, url=seraph_mcp_server.url)
    server = package["server"]
    for enabled in (True, False):
        connector = seraph_host.switch_connector(package, server.reference, enabled).result()
        expect(connector.enabled, enabled, "the connector's `enabled` once switched")
        expect(get_server(seraph_host, server.name).enabled, enabled, "the registered server's `enabled`")


@connectors.must("CONN-04", "Testing an MCP connector really connects to its server.", basis=OVERVIEW, needs=[MCP])
@relies_on(catalog.mcp_packages)
def test_live_test(seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_mcp_server: McpTestServer) -> None:
    package = with_live_server(seraph_host, seraph_packages, seraph_mcp_server)
    seraph_mcp_server.reset()  # Only a new connection can learn the tool's new name.
    outcome = seraph_host.test_connector(package, package["server"].reference).result()
    expect(outcome.tools, [seraph_mcp_server.tool], f"the list of tools from a test with the status {outcome.status!r}")


@connectors.must("CONN-05", "The raw MCP routes refuse to change, test or remove a packaged server.", basis=OVERVIEW)
@relies_on(catalog.mcp_packages)
def test_raw_routes_refuse(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    name = with_server(seraph_host, seraph_packages)["server"].name
    before = get_server(seraph_host, name)
    requests = [
        ("PUT", "", {"url": OTHER_URL, "enabled": False}),
        ("POST", "/test", None),
        ("POST", "/token", {"token": "not-a-token"}),
        ("DELETE", "", None),
    ]
    perhaps_missing = []
    for method, tail, body in requests:
        reply = seraph_host.request(method, f"{MCP_SERVERS}/{name}{tail}", body)
        reply.expect_refusal("for a packaged server")
        if tail and reply.status in NO_ROUTE:
            perhaps_missing.append((tail, body))
    after = get_server(seraph_host, name)
    expect((after.url, after.enabled), (before.url, before.enabled), "the server's address and switch afterwards")
    for tail, body in perhaps_missing:
        manual = seraph_packages.unique_name()
        seraph_host.add_mcp_server(manual, UNREACHABLE_URL).result()
        if seraph_host.request("POST", f"{MCP_SERVERS}/{manual}{tail}", body).status in NO_ROUTE:
            skip(f"needs POST {MCP_SERVERS}/NAME{tail}, which this host has for no server")


@connectors.must("CONN-06", "A manual server can still be edited on the raw MCP routes.", basis=OVERVIEW)
def test_manual_server(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    name = seraph_packages.unique_name()
    seraph_host.add_mcp_server(name, UNREACHABLE_URL).result()
    seraph_host.request("PUT", f"{MCP_SERVERS}/{name}", {"url": OTHER_URL, "enabled": False}).result()
    expect(get_server(seraph_host, name).url, OTHER_URL, "the server's address after an edit")
    seraph_host.remove_mcp_server(name).result()
    expect_unregistered(seraph_host, name, "once it is removed")


def expect_refresh(host: HostClient, package: SamplePackage, url: str, enabled: bool) -> None:
    newer = package.copy(version="2.0.0")
    name = newer.add_mcp_server(url=url, description="Second", auth_hint="Second hint", enabled=not enabled).name
    host.update(newer).result()
    server = get_server(host, name)
    found = (server.enabled, server.url, server.description, server.auth_hint)
    expect(found, (enabled, url, "Second", "Second hint"), "the server's switch, address, description and hint")


@connectors.must(
    "CONN-07", "Update keeps an MCP server's switch and refreshes its URL, description and hint.", basis=OVERVIEW
)
@relies_on(catalog.mcp_packages)
def test_update_while_off(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    expect_refresh(seraph_host, with_server(seraph_host, seraph_packages, auth_hint="First hint"), OTHER_URL, False)


@connectors.also("CONN-07")
@relies_on(catalog.mcp_packages)
def test_update_while_on(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_mcp_server: McpTestServer
) -> None:
    package = with_live_server(seraph_host, seraph_packages, seraph_mcp_server, auth_hint="First hint")
    expect_refresh(seraph_host, package, f"{seraph_mcp_server.url}/other", True)


@connectors.should("CONN-08", "A rejected credential is reported as such.", basis=OBSERVED, needs=[MCP, DISPOSABLE])
@relies_on(catalog.mcp_packages)
def test_rejected_credential(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_mcp_server: McpTestServer
) -> None:
    package = with_live_server(
        seraph_host, seraph_packages, seraph_mcp_server, headers={"Authorization": "Bearer expired"}
    )
    if not seraph_host.test_connector(package, package["server"].reference).result().tools:
        skip("needs an MCP test that reaches the server, which this host's does not (see CONN-04)")
    seraph_mcp_server.rejects_credentials = True
    outcome = seraph_host.test_connector(package, package["server"].reference).result()
    words = [outcome.status, *([outcome.health.state] if outcome.health else [])]
    names_it = any("auth" in word or "credential" in word for word in words)
    assert names_it, f"Expected a status such as auth_required when the server answers 401, but the host says {words}."


@connectors.should("CONN-09", "A server that an update drops is unregistered.", basis=OBSERVED, needs=[DISPOSABLE])
@relies_on(catalog.mcp_packages)
def test_dropped_server(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = with_server(seraph_host, seraph_packages)
    renamed = package.copy(version="2.0.0")
    new_name = renamed.add_mcp_server(name=seraph_packages.unique_name()).name
    seraph_host.update(renamed).result()
    get_server(seraph_host, new_name)
    expect_unregistered(seraph_host, package["server"].name, "once an update renames it")


@connectors.should("CONN-10", "A package never takes over another's server.", basis=OBSERVED, needs=[DISPOSABLE])
@relies_on(catalog.mcp_packages)
def test_takeover(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    name = seraph_packages.unique_name()
    seraph_host.add_mcp_server(name, OTHER_URL).result()
    intruder = seraph_packages.empty()
    intruder.add_mcp_server(name=name)
    update = installed(seraph_host, seraph_packages.low_risk()).copy(version="2.0.0")
    update.add_mcp_server(name=name)
    for action, step, package in (("install", seraph_host.install, intruder), ("update", seraph_host.update, update)):
        step(package).approved()
        server = get_server(seraph_host, name)
        found = (server.url, server.extension_id or None)
        expect(found, (OTHER_URL, None), f"a manual server's address and owner, after an {action} that uses its name,")


@connectors.also("CONN-10")
@relies_on(catalog.mcp_packages)
def test_takeover_from_a_package(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    earlier = seraph_packages.empty()
    holder = with_server(seraph_host, seraph_packages, url=OTHER_URL)
    name = holder["server"].name
    # A host may rank packages by id, so one intruder sorts before the holder and one after it.
    for intruder in (earlier, seraph_packages.empty()):
        intruder.add_mcp_server(name=name)
        seraph_host.install(intruder).approved()
        expect(
            get_server(seraph_host, name).url, OTHER_URL, f"the address of {holder.id}'s server, after {intruder.id},"
        )


@connectors.should("CONN-11", "A refused update leaves MCP servers as they were.", basis=OBSERVED, needs=[DISPOSABLE])
@relies_on(catalog.mcp_packages)
def test_refused_update(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    taken = seraph_packages.unique_name()
    seraph_host.add_mcp_server(taken, UNREACHABLE_URL).result()
    package = seraph_packages.empty()
    first = package.add_mcp_server("first")
    package.add_mcp_server("second")
    installed(seraph_host, package)
    package.add_mcp_server("first", url=OTHER_URL)
    seraph_host.update(package.set(version="1.1.0")).result()
    if get_server(seraph_host, first.name).url != OTHER_URL:
        skip("needs an update that changes a server's address, which this host's does not (see CONN-07)")
    loopback = McpTestServer(("127.0.0.1", 0))
    seraph_host.defer(loopback.close)
    # Hosts refuse different things, so try until one is refused. The servers are off, so none is contacted.
    for number, second in enumerate([{"url": loopback.url}, {"name": taken}, {"url": ""}], 2):
        before, newer = get_server(seraph_host, first.name).url, package.copy(version=f"{number}.0.0")
        newer.add_mcp_server("first", url=f"{OTHER_URL}/{number}")
        newer.add_mcp_server("second", **second)
        if not (reply := seraph_host.update(newer).approved()).succeeded:
            break
    reply.expect_refusal("for a server with no address")
    expect(get_server(seraph_host, first.name).url, before, "the first server's address, after the second was refused,")
