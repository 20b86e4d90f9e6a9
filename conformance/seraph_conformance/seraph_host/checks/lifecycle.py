"""Install, inspect, switch, configure and remove; and packages that change behind the host's back."""

from seraph_conformance.core import Group
from seraph_conformance.seraph_host.checks import CREATE, DOCTOR, OBSERVED, OVERVIEW, WORKSTREAM, implied
from seraph_conformance.seraph_host.checks.common import (
    BROKEN_YAML,
    FALSY_CONFIG,
    bundled_packages,
    expect,
    expect_absent,
    expect_config,
    expect_parts,
    expect_switches,
    install_enabled,
    installed,
    with_missing_file,
)
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import EXTENSIONS, HostClient, route
from seraph_conformance.seraph_host.control import HostWorkspace
from seraph_conformance.seraph_host.options import DISPOSABLE, WORKSPACE
from seraph_conformance.seraph_host.sample_packages import MANIFEST, PackageBuilder, skill_text, workflow_text

core = Group("core")

BOTH = ("skill", "workflow")


@core.must("LIFE-01", "A low-risk package installs and enables with no approval.", basis=CREATE)
def test_low_risk_needs_no_approval(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    extension = seraph_host.install(package).expect_success("for a low-risk package")
    expect(extension.id, package.id, "the installed id")
    seraph_host.enable(package).expect_success("for a low-risk package")


@core.must("LIFE-02", "An installed package is listed once and can be inspected.", basis=CREATE)
def test_list_and_inspect(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk(version="1.2.3"))
    listed = [extension for extension in seraph_host.extensions() if extension.id == package.id]
    expect([extension.version for extension in listed], ["1.2.3"], f"the list of listed versions of {package.id}")
    extension = seraph_host.inspect(package)
    expect((extension.id, extension.version), (package.id, "1.2.3"), "the inspected id and version")


@core.must("LIFE-03", "An invalid package is refused and not copied.", basis=DOCTOR)
def test_invalid_install(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = with_missing_file(seraph_packages.low_risk())
    seraph_host.install(package).expect_refusal("for a package that lacks a declared file")
    expect_absent(seraph_host, package, "after a refused install")


@core.must("LIFE-04", "A package's skills and workflows reach the runtime, with its id.", basis=WORKSTREAM)
def test_parts_reach_runtime(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    expect_parts(seraph_host, package, BOTH, f"the runtime's list of what comes from {package.id}")


@core.must("LIFE-05", "An installed, unchanged package is planned as up to date.", basis=OVERVIEW)
@relies_on(catalog.planning)
def test_up_to_date_plan(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    action = seraph_host.validate(package).expect_success().action
    assert action not in ("install", "update"), f"Expected nothing to be recommended, but {action} is."


@core.should("LIFE-06", "A second install of an id is refused.", basis=OBSERVED)
def test_second_install(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    seraph_host.install(package).expect_refusal("for a package that is installed")
    seraph_host.install(package.copy(version="2.0.0")).expect_refusal("for other content with an installed id")
    expect(seraph_host.inspect(package).version, "1.0.0", "the version after the refused installs")


@core.must("LIFE-07", "Disable and enable switch the package and its parts.", basis=CREATE)
def test_switches(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    expect(seraph_host.disable(package).result().enabled, False, "`enabled` after disable")
    expect_switches(seraph_host, package, BOTH, False, "after disable")
    expect(seraph_host.inspect(package).enabled, False, "`enabled` on inspection after disable")
    expect(seraph_host.enable(package).result().enabled, True, "`enabled` after enable")
    expect_switches(seraph_host, package, BOTH, True, "after enable")


@core.must("LIFE-08", "Remove takes the package and its parts away.", basis=CREATE)
def test_remove(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    seraph_host.remove(package).result()
    expect_absent(seraph_host, package, "after its removal")
    is_listed = any(extension.id == package.id for extension in seraph_host.extensions())
    assert not is_listed, "Expected the package to leave the list, but it is still there."
    names = {entry.name for entry in (*seraph_host.skills(), *seraph_host.workflows())}
    expect([package[label].name for label in BOTH if package[label].name in names], [], "what the runtime keeps")


@core.should("LIFE-09", "Remove forgets config and switches, and spares the origin folder.", basis=OBSERVED)
def test_remove_forgets(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    files = sorted(package.root.rglob("*"))
    first = seraph_host.install(package).result()
    seraph_host.configure(package, {"note": "old"}).result()
    seraph_host.disable(package).result()
    seraph_host.remove(package).result()
    is_whole = sorted(package.root.rglob("*")) == files
    assert is_whole, "Expected the origin folder to be left alone, but its files have changed."
    second = seraph_host.install(package).result()
    expect(second.config, first.config, "the config after a new install")
    expect(second.enabled, first.enabled, "`enabled` after a new install")


@core.should("LIFE-10", "Unknown ids and connector references give 404.", basis=OBSERVED)
def test_unknown_id(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    absent = seraph_packages.low_risk()
    package = installed(seraph_host, seraph_packages.low_risk(id=f"{absent.id}.more"))
    connector = "mcp/absent.yaml"
    replies = [
        seraph_host.request("GET", route(absent)),
        seraph_host.enable(absent),
        seraph_host.disable(absent),
        seraph_host.configure(absent, {}),
        seraph_host.source(absent, MANIFEST),
        seraph_host.save_source(absent, MANIFEST, absent.read(MANIFEST)),
        seraph_host.request("GET", route(absent, "/connectors")),
        seraph_host.test_connector(absent, connector),
        seraph_host.switch_connector(absent, connector, False),
        seraph_host.remove(absent),
        seraph_host.test_connector(package, connector),
        seraph_host.switch_connector(package, connector, False),
    ]
    for reply in replies:
        expect(reply.status, 404, f"the status of {reply.response.request}")


@core.should("LIFE-11", "Malformed requests give 4xx.", basis=OBSERVED)
def test_malformed_request(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    bodies = {"no path": {}, "a list as its path": {"path": [seraph_packages.unique_name()]}, "no JSON": "{not JSON"}
    for action in ("validate", "install", "update"):
        for defect, body in bodies.items():
            seraph_host.request("POST", f"{EXTENSIONS}/{action}", body).expect_refusal(f"for a body with {defect}")
    package = installed(seraph_host, seraph_packages.low_risk())
    seraph_host.request("POST", route(package, "/configure"), {"config": 7}).expect_refusal("for a number as config")
    seraph_host.request("GET", route(package, "/source")).expect_refusal("with no reference")


@core.should("LIFE-12", "A bundled package cannot be removed.", basis=OBSERVED, needs=[DISPOSABLE])
def test_remove_bundled(seraph_host: HostClient) -> None:
    bundled = bundled_packages(seraph_host)[0]
    seraph_host.remove(bundled.id).expect_refusal("for a bundled package")
    expect(seraph_host.inspect(bundled.id).location, "bundled", "its location afterwards")


@core.should("LIFE-13", "Bundled packages pass the host's own checks.", basis=OBSERVED)
def test_bundled_are_sound(seraph_host: HostClient) -> None:
    degraded = [each for each in bundled_packages(seraph_host) if each.status == "degraded"]
    issues = {each.id: [issue.code for issue in each.issues] for each in degraded}
    assert not issues, f"Expected no bundled package to be degraded, but these are: {issues}."


@core.must("LIFE-14", "Configure stores metadata as it is given, with false, 0 and empty values.", basis=CREATE)
def test_configure(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    texts = {"note": "naïve", "Note": " padded ", "note.a": "0", "note_a": "false", "limits": {"count": 3, "part": 0.5}}
    filled = {
        "off": True,
        "zero": 1,
        "blank": "a",
        "none": ["b", "a"],
        "empty": {},
        "nested": {"off": True, "all": [1]},
    }
    # The second has every key of the first, so a host may replace the config or merge into it.
    for config in ({**texts, **filled}, {**texts, **FALSY_CONFIG}):
        expect_config(seraph_host.configure(package, config).result().config, config, "the config in the answer")
        expect_config(seraph_host.inspect(package).config, config, "the config read back")


@core.should("LIFE-15", "Disabling a package leaves a namesake skill in another package on.", basis=OBSERVED)
def test_shared_skill_name(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    holder, other = installed(seraph_host, seraph_packages.low_risk()), seraph_packages.low_risk()
    name = holder["skill"].name
    other.add_skill(name=name)
    if (reply := seraph_host.install(other).approved()).refused:
        return  # A host that refuses the clash has none to get wrong.
    reply.expect_success()
    if name not in seraph_host.switches(holder):
        holder, other = other, holder
    seraph_host.disable(other).result()
    expect(seraph_host.switches(holder).get(name), True, f"`enabled` of the skill in {holder.id}")


@core.must("LIFE-16", "A package that drifts stays visible and cannot be enabled.", basis=DOCTOR, needs=[WORKSPACE])
@relies_on(catalog.inspection)
def test_drift_is_visible(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    seraph_host.disable(package).result()
    skill = package["skill"]
    drifted = skill_text(skill.name, tools=["get_goals"]).encode()
    with seraph_workspace.changed({seraph_workspace.installed_copy(package) / skill.reference: drifted}):
        seraph_host.reload()
        extension = seraph_host.inspect(package)
        is_flagged = extension.status != "ready" or bool(extension.issues)
        assert is_flagged, "Expected a package that has drifted to say so, but it is ready and has no issues."
        seraph_host.enable(package).expect_refusal("once a skill needs an undeclared tool")


@core.must("LIFE-17", "Skills and workflows that drift are out of use.", basis=DOCTOR, needs=[WORKSPACE])
@relies_on(catalog.inspection)
def test_drift_is_unused(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    package = seraph_packages.low_risk()
    skill, workflow = package["skill"], package["workflow"]
    dependent = package.add_workflow("dependent", skills=[skill.name])

    def available() -> list[str]:
        return sorted(
            each.name for each in seraph_host.workflows() if each.extension_id == package.id and each.is_available
        )

    install_enabled(seraph_host, package)
    expect(available(), sorted([workflow.name, dependent.name]), "the list of available workflows at first")
    root = seraph_workspace.installed_copy(package)
    drifted = {
        root / skill.reference: skill_text(skill.name, tools=["get_goals"]).encode(),
        root / workflow.reference: workflow_text(workflow.name, tool="get_goals").encode(),
    }
    with seraph_workspace.changed(drifted):
        seraph_host.reload()
        expect(available(), [], "the list of available workflows, once one and the other's skill have drifted,")


@core.should(
    "LIFE-18",
    "A package with a broken manifest can be inspected and removed.",
    basis=implied(DOCTOR),
    needs=[WORKSPACE],
)
@relies_on(catalog.inspection)
def test_broken_manifest(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    manifest = seraph_workspace.installed_copy(package) / MANIFEST
    with seraph_workspace.changed({manifest: manifest.read_bytes() + BROKEN_YAML.encode()}):
        seraph_host.reload()
        seraph_host.request("GET", route(package)).expect_success("for a package whose manifest is broken")
        seraph_host.remove(package).approved().expect_success("for a package whose manifest is broken")
        expect_absent(seraph_host, package, "after its removal")
