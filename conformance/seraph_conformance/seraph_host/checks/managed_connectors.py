"""Managed connectors, their configuration and their secrets."""

import secrets

from seraph_conformance.core import Group
from seraph_conformance.seraph_host.checks import OBSERVED, OVERVIEW, TYPES, pages
from seraph_conformance.seraph_host.checks.common import config_for, expect, installed, known_digest
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import HostClient, route
from seraph_conformance.seraph_host.sample_packages import MANIFEST, PackageBuilder, SamplePackage

connectors = Group("connectors")


def with_connector(packages: PackageBuilder, *, password: bool = False) -> SamplePackage:
    package = packages.empty(kind="connector-pack")
    package.add_managed_connector(password=password)
    return package


def look_into(host: HostClient, *paths: str) -> None:
    """Fetch answers for `expect_hidden` to search. A route that the host lacks leaks nothing."""
    with host.optional():
        for path in paths:
            host.request("GET", path)


def expect_hidden(host: HostClient, secret: str) -> None:
    """Search every answer that this test has had."""
    if leaks := sorted({str(response.request) for response in host.history if secret in response.text}):
        raise AssertionError(f"Expected a stored password never to be echoed, but it is in: {', '.join(leaks)}.")


@connectors.must("CONN-12", "A managed connector is off until it is configured.", basis=pages(OVERVIEW, TYPES))
def test_off_until_configured(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, with_connector(seraph_packages))
    reference = package["service"].reference
    connector = seraph_host.connector(package, reference)
    expect((connector.enabled, connector.health.ready), (False, False), "`enabled` and `ready` after install")
    seraph_host.switch_connector(package, reference, True).expect_refusal("for a connector with no config")
    seraph_host.enable(package).expect_refusal("for a package whose only connector has no config")


@connectors.must("CONN-13", "A managed connector's config lives outside the package.", basis=pages(OVERVIEW, TYPES))
@relies_on(catalog.connector_list)
def test_config_outside_package(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = with_connector(seraph_packages)
    digest, config = seraph_host.install(package).result().package_digest, config_for(package, account="acme")
    expect(seraph_host.configure(package, config).result().config, config, "the stored config")
    expect(seraph_host.inspect(package).package_digest, digest, "the package's digest after configure")
    reference = package["service"].reference
    expect(seraph_host.source(package, reference).result().content, package.read(reference), "the definition")
    known_digest(digest)


@connectors.must("CONN-14", "Both its own switch and its package's control a managed connector.", basis=OVERVIEW)
def test_both_switches(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, with_connector(seraph_packages))
    reference = package["service"].reference
    seraph_host.configure(package, config_for(package, account="acme")).result()
    for enabled in (True, False):
        connector = seraph_host.switch_connector(package, reference, enabled).result()
        expect(
            (connector.enabled, connector.health.ready), (enabled, enabled), "`enabled` and `ready` by its own switch"
        )
    for enabled, switch in ((True, seraph_host.enable), (False, seraph_host.disable)):
        switch(package).result()
        connector = seraph_host.connector(package, reference)
        expect(
            (connector.enabled, connector.health.ready), (enabled, enabled), "`enabled` and `ready` by its package's"
        )


@connectors.should("CONN-15", "Config is checked against the connector's declared fields.", basis=OBSERVED)
@relies_on(catalog.connector_list)
def test_config_is_checked(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, with_connector(seraph_packages))
    configs = {
        "a missing required field": config_for(package, base_url="https://kit-test.invalid"),
        "an unknown field": config_for(package, account="acme", colour="red"),
        "a malformed URL": config_for(package, account="acme", base_url="not a URL"),
        "an unknown connector": {"managed_connectors": {seraph_packages.unique_name(): {"account": "acme"}}},
    }
    sound = config_for(package, account="acme", base_url="https://kit-test.invalid")
    stored = seraph_host.configure(package, sound).result().config
    for defect, config in configs.items():
        seraph_host.configure(package, config).expect_refusal(f"for {defect}")
    expect(seraph_host.inspect(package).config, stored, "the config after the refused requests")


@connectors.should("CONN-16", "A stored secret is never echoed, and its mask can be sent back.", basis=OBSERVED)
def test_secret_is_hidden(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package, secret = installed(seraph_host, with_connector(seraph_packages, password=True)), secrets.token_hex()
    reference = package["service"].reference
    reply = seraph_host.configure(package, config_for(package, account="acme", token=secret))
    look_into(seraph_host, "/api/approvals/pending?limit=100")
    masked = reply.result().config
    seraph_host.extensions()
    seraph_host.inspect(package)
    seraph_host.connectors(package)
    sources = (route(package, f"/source?reference={each}") for each in (MANIFEST, reference))
    look_into(seraph_host, *sources, "/api/audit/events?limit=100", "/api/activity/ledger?limit=200")
    expect_hidden(seraph_host, secret)
    seraph_host.configure(package, masked).approved().expect_success("for the config as it was read")
    connector = seraph_host.switch_connector(package, reference, True).result()
    expect(connector.health.ready, True, "`ready`, once the mask has been sent back and the connector is on,")
    seraph_host.test_connector(package, reference)
    expect_hidden(seraph_host, secret)


@connectors.should("CONN-17", "A stored secret stays hidden when its connector's definition changes.", basis=OBSERVED)
@relies_on(catalog.connector_list, catalog.approve)
def test_secret_outlasts_definition(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package, secret = installed(seraph_host, with_connector(seraph_packages, password=True)), secrets.token_hex()
    seraph_host.configure(package, config_for(package, account="acme", token=secret)).result()
    renamed = package.copy(version="2.0.0")
    renamed.add_managed_connector(password=True, name=seraph_packages.unique_name())
    seraph_host.update(renamed).approved()
    seraph_host.inspect(package)
    expect_hidden(seraph_host, secret)


@connectors.should("CONN-20", "Health tells a connector that lacks config from one that is only off.", basis=OBSERVED)
def test_health_names_missing_config(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, with_connector(seraph_packages))
    reference = package["service"].reference
    lacking = seraph_host.connector(package, reference).health.state
    seraph_host.configure(package, config_for(package, account="acme")).result()
    off = seraph_host.switch_connector(package, reference, False).result().health.state
    assert lacking != off, f"Expected another health state once the connector is configured, but it is still {off!r}."


@connectors.should("CONN-21", "A connector that cannot be switched on can still be switched off.", basis=OBSERVED)
def test_off_needs_no_config(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, with_connector(seraph_packages))
    reply = seraph_host.switch_connector(package, package["service"].reference, False).approved()
    expect(reply.expect_success("to switch off a connector with no config").enabled, False, "`enabled` afterwards")
