"""A request changes only what it names. Each check keeps bystanders whose names are easy to confuse with that."""

from collections.abc import Callable
from typing import Any

from seraph_conformance.core import Group, untestable
from seraph_conformance.seraph_host.checks import OBSERVED
from seraph_conformance.seraph_host.checks.common import FALSY_CONFIG, expect, expect_config, install_enabled, installed
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import MCP_SERVERS, HostClient
from seraph_conformance.seraph_host.reply import Reply
from seraph_conformance.seraph_host.sample_packages import UNREACHABLE_URL, PackageBuilder, SamplePackage

core, source, connectors = Group("core"), Group("source"), Group("connectors")

NAMED = "a_b"
# The start of that name, a longer one, and one that it matches as an SQL pattern. No two have the same slug.
LOOKALIKES = ("a", "a_b.c", "axb")


def states_of(host: HostClient, packages: list[SamplePackage]) -> dict[str, object]:
    listed = {each.id: each for each in host.extensions()}
    parts = [*host.skills(), *host.workflows()]
    states: dict[str, object] = {}
    for package in packages:
        if found := listed.get(package.id):
            switches = {part.name: part.enabled for part in parts if part.extension_id == package.id}
            states[package.id] = (
                found.version,
                found.status,
                found.enabled,
                found.config,
                found.package_digest,
                switches,
            )
    return states


@core.should("LIFE-19", "A request changes only the package that it names.", basis=OBSERVED)
def test_other_packages(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    stem = seraph_packages.unique_name()
    bystanders = [install_enabled(seraph_host, seraph_packages.low_risk(id=f"{stem}.{end}")) for end in LOOKALIKES]
    for bystander in bystanders:
        seraph_host.configure(bystander, {"note": bystander.id}).result()
    package = seraph_packages.low_risk(id=f"{stem}.{NAMED}")
    skill = package["skill"].reference

    def expect_unchanged(before: dict[str, object], action: str) -> None:
        after = states_of(seraph_host, bystanders)
        for id, state in before.items():
            expect(after.get(id), state, f"the state of {id} after {action} of {package.id}")

    before = states_of(seraph_host, bystanders)
    expect(sorted(before), sorted(each.id for each in bystanders), "the list of packages with similar ids")
    seraph_host.install(package).result()
    expect(seraph_host.inspect(package).id, package.id, "the inspected id")
    seraph_host.configure(package, {"note": "named"}).result()
    seraph_host.disable(package).result()
    expect_unchanged(before, "an install, a configure and a disable")
    for bystander in bystanders:
        seraph_host.disable(bystander).result()
    before = states_of(seraph_host, bystanders)
    seraph_host.enable(package).result()
    with seraph_host.optional():
        seraph_host.save_source(package, skill, package.read(skill) + "Edited.\n").approved()
        seraph_host.update(package.copy(version="2.0.0")).approved()
        seraph_host.govern(package, "rollback").approved()
        seraph_host.govern(package, "quarantine").approved()
    expect_unchanged(before, "an enable, a save, an update, a rollback and a quarantine")
    seraph_host.remove(package).result()
    expect_unchanged(before, "the removal")


@core.should("LIFE-20", "A package's config, null included, outlasts its switches.", basis=OBSERVED)
def test_config_outlasts_switches(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    config = {**FALSY_CONFIG, "null": None}
    expect_config(seraph_host.configure(package, config).result().config, config, "the config in the answer")
    expect_config(seraph_host.disable(package).result().config, config, "the config after disable")
    expect_config(seraph_host.enable(package).result().config, config, "the config after enable")


@core.should("LIFE-21", "Switching a skill by name changes only that skill.", basis=OBSERVED)
def test_other_skills(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty()
    named, *others = (package.add_skill(label).name for label in (NAMED, *LOOKALIKES))
    install_enabled(seraph_host, package)
    for enabled in (False, True):
        reply = seraph_host.switch_by_name("skills", named, enabled).approved()
        if reply.refused and not enabled:
            untestable("the host switches no skill by name, which is optional")
        reply.expect_success()
        expected = {named: enabled, **dict.fromkeys(others, True)}
        expect(seraph_host.switches(package), expected, f"the runtime's list of what is on, once {named} is switched,")


@source.should("SRC-14", "A save changes only the file that it names, and no setting.", basis=OBSERVED)
def test_other_files(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty()
    others = [package.add_workflow(NAMED).reference, *(package.add_skill(label).reference for label in LOOKALIKES)]
    reference = package.add_skill(NAMED, name=seraph_packages.unique_name()).reference
    config = seraph_host.configure(installed(seraph_host, package), {"note": "kept"}).result().config
    seraph_host.disable(package).result()
    edited = package.read(reference) + "Edited.\n"
    seraph_host.save_source(package, reference, edited).result()
    for each, content in {reference: edited, **{other: package.read(other) for other in others}}.items():
        found = seraph_host.source(package, each).expect_success().content
        expect(found, content, f"the content of {each} after a save of {reference}")
    extension = seraph_host.inspect(package)
    expect((extension.enabled, extension.config), (False, config), "`enabled` and the config after a save")


@connectors.should("CONN-18", "A connector's switch and config belong to that connector alone.", basis=OBSERVED)
@relies_on(catalog.connector_list)
def test_other_connectors(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package, neighbour = (seraph_packages.empty(kind="connector-pack") for _ in range(2))
    parts = [package.add_managed_connector(label) for label in (*LOOKALIKES, NAMED)]
    named, namesake = parts[-1], neighbour.add_managed_connector(NAMED)
    for owner, own_parts in ((package, parts), (neighbour, [namesake])):
        config = {"managed_connectors": {part.name: {"account": part.name} for part in own_parts}}
        expect(
            seraph_host.configure(installed(seraph_host, owner), config).result().config, config, "the stored config"
        )

    def switched_on() -> list[str]:
        listed = [*seraph_host.connectors(package).values(), *seraph_host.connectors(neighbour).values()]
        return sorted(str(each.name) for each in listed if each.enabled)

    seraph_host.switch_connector(package, named.reference, True).result()
    expect(switched_on(), [named.name], "the list of connectors that are on, once one is switched on,")
    for owner in (package, neighbour):
        seraph_host.enable(owner).result()
    seraph_host.switch_connector(package, named.reference, False).result()
    others = sorted(part.name for part in (*parts[:-1], namesake))
    expect(switched_on(), others, "the list of connectors that are on, once one is switched off,")


@connectors.should("CONN-19", "A change to an MCP server touches only the server and fields named.", basis=OBSERVED)
@relies_on(catalog.mcp_packages)
def test_other_servers(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    stem = seraph_packages.unique_name()
    name, others = f"{stem}-{NAMED}", [f"{stem}-{end}" for end in LOOKALIKES]
    for each in (*others, name):
        seraph_host.add_mcp_server(each, UNREACHABLE_URL).result()
    expected: dict[str, Any] = dict.fromkeys(others, (UNREACHABLE_URL, False, ""))

    def expect_servers(step: Callable[[], Reply[Any]], state: tuple[str, bool, str] | None, action: str) -> None:
        step().result()
        ours = [each for each in seraph_host.mcp_servers().values() if each.name.startswith(stem)]
        found = {each.name: (each.url, each.enabled, each.description or "") for each in ours}
        what = f"each server's address, switch and description after {action}"
        expect(found, {**expected, name: state} if state else expected, what)

    url, path = f"{UNREACHABLE_URL}/other", f"{MCP_SERVERS}/{name}"
    expect_servers(lambda: seraph_host.request("PUT", path, {"url": url}), (url, False, ""), "a change of one address")
    expect_servers(lambda: seraph_host.remove_mcp_server(name), None, "the removal of one")
    package = seraph_packages.empty(kind="connector-pack")
    package.add_mcp_server(name=name)
    installed(seraph_host, package)
    expect_servers(lambda: seraph_host.remove(package), None, "the removal of a package that had another")
