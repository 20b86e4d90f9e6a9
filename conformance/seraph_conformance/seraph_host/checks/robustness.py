"""Restarts, crashes, parallel requests and awkward input."""

import json
import secrets
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

import pytest

from seraph_conformance.core import Group, untestable
from seraph_conformance.mcp.server import McpTestServer
from seraph_conformance.seraph_host.checks import DOCTOR, MANIFEST_REFERENCE, OBSERVED, implied
from seraph_conformance.seraph_host.checks.audit import audit_records
from seraph_conformance.seraph_host.checks.common import (
    FALSY_CONFIG,
    expect,
    expect_absent,
    expect_parts,
    has_copy_of,
    in_parallel,
    installed,
    known_digest,
    link_to_outside_skill,
    with_dangling_link,
)
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.checks.mcp import with_live_server, with_server
from seraph_conformance.seraph_host.client import EXTENSIONS, HostClient, route
from seraph_conformance.seraph_host.connection import ConnectionLost
from seraph_conformance.seraph_host.control import HostProcess, HostWorkspace, file_holds
from seraph_conformance.seraph_host.options import DISPOSABLE, MCP, PROCESS, WORKSPACE
from seraph_conformance.seraph_host.reply import Reply
from seraph_conformance.seraph_host.sample_packages import MANIFEST, PackageBuilder, SamplePackage, skill_text

robustness = Group("robustness")

PATIENCE_SECONDS = 5
OVERSIZED: dict[str, Callable[[HostClient, SamplePackage], Reply[Any]]] = {
    "long-id": lambda host, package: host.install(package.set(id=package.id + "x" * 300)),
    "long-path": lambda host, package: host.validate(package.host_path + "/x" * 2500),
    "deep-yaml": lambda host, package: host.validate(package.write(MANIFEST, "id: " + "[" * 3000 + "]" * 3000)),
    "large-config": lambda host, package: host.configure(installed(host, package), {"note": "x" * 5_000_000}),
    "large-skill": lambda host, package: host.save_source(
        installed(host, package), package["skill"].reference, skill_text(package["skill"].name, body="x" * 2_000_000)
    ),
}


@robustness.should("ROB-01", "State survives a restart.", basis=OBSERVED, needs=[PROCESS])
@relies_on(catalog.gate, catalog.mcp_packages)
def test_restart(seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_process: HostProcess) -> None:
    package, suspect = (installed(seraph_host, seraph_packages.low_risk()) for _ in range(2))
    server = with_server(seraph_host, seraph_packages)["server"].name
    seraph_host.configure(package, {"note": "kept", **FALSY_CONFIG}).result()
    seraph_host.disable(package).result()
    with seraph_host.optional():
        seraph_host.govern(suspect, "quarantine").approved()
    approval_id = seraph_host.install(seraph_packages.high_risk()).expect_pause()

    def state() -> dict[str, object]:
        ours = [each for each in seraph_host.extensions() if each.id in seraph_host.created_packages]
        return {
            "packages": {each.id: (each.package_digest, each.status, each.enabled) for each in ours},
            "config": json.dumps({each.id: each.config for each in ours}, sort_keys=True),
            "skills and workflows": seraph_host.switches(package),
            "MCP server's owner": [
                each.extension_id for each in seraph_host.mcp_servers().values() if each.name == server
            ],
            "pending approval": [each.id for each in seraph_host.pending_approvals() if each.id == approval_id],
            "audit log": audit_records(seraph_host, package),
        }

    before = state()
    seraph_process.restart()
    for subject, after in state().items():
        expect(after, before[subject], f"the state of the {subject} after a restart")


@robustness.should("ROB-02", "Of parallel installs of one package, one wins.", basis=OBSERVED, needs=[DISPOSABLE])
def test_parallel_installs(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    seraph_host.created_packages.add(package.id)
    replies = in_parallel([lambda: seraph_host.install(package)] * 4)
    counts = sum(reply.succeeded for reply in replies), sum(reply.refused for reply in replies)
    expect(counts, (1, 3), "the numbers of successes and refusals among four parallel installs")
    statuses = [extension.status for extension in seraph_host.extensions() if extension.id == package.id]
    expect(statuses, ["ready"], "the list of the package's entries, by status,")


@robustness.should("ROB-03", "Parallel changes to different packages all hold.", basis=OBSERVED, needs=[DISPOSABLE])
def test_parallel_changes(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    first, second, third = (installed(seraph_host, seraph_packages.low_risk()) for _ in range(3))
    seraph_host.disable(first).result()
    steps: list[Callable[[], Reply[Any]]] = [
        lambda: seraph_host.enable(first),
        lambda: seraph_host.configure(second, {"note": "held"}),
        lambda: seraph_host.disable(third),
    ]
    for reply in in_parallel(steps):
        reply.result()
    after = {extension.id: extension for extension in seraph_host.extensions()}
    expect([each.id for each in (first, second, third) if each.id not in after], [], "the list of lost packages")
    found = after[first.id].enabled, after[second.id].config, after[third.id].enabled
    expect(found, (True, {"note": "held"}, False), "the outcome of a parallel enable, configure and disable")


def crash_during_update(
    host: HostClient, packages: PackageBuilder, workspace: HostWorkspace, process: HostProcess
) -> tuple[SamplePackage, SamplePackage]:
    """Kill the host as soon as the new manifest is in place, and start it again. Gives the old and new packages."""
    package = installed(host, packages.low_risk())
    manifest, newer = workspace.installed_copy(package) / MANIFEST, package.copy(version="2.0.0")
    newer.add_skill("added")
    for number in range(200):  # so that copying takes long enough to be interrupted
        newer.write(f"notes/{number}.txt", "Padding.\n")
    with ThreadPoolExecutor(1) as pool:
        update = pool.submit(host.update, newer)
        while not (update.done() or file_holds(manifest, b"2.0.0")):
            time.sleep(0.0005)
        process.kill()
        with suppress(ConnectionLost):
            update.result().expect_success()
    process.start()
    return package, newer


@robustness.should(
    "ROB-04", "A crash during an update leaves a whole package.", basis=OBSERVED, needs=[PROCESS, WORKSPACE]
)
def test_crash_leaves_whole_package(
    seraph_host: HostClient,
    seraph_packages: PackageBuilder,
    seraph_workspace: HostWorkspace,
    seraph_process: HostProcess,
) -> None:
    older, newer = crash_during_update(seraph_host, seraph_packages, seraph_workspace, seraph_process)
    extension = seraph_host.inspect(newer)
    expect(extension.status, "ready", "the package's status after the crash")
    candidate, labels = (newer, ["added"]) if extension.version == "2.0.0" else (older, [])
    expect_parts(seraph_host, candidate, ["skill", "workflow", *labels], f"the runtime's list for {extension.version}")
    digest = seraph_host.validate(candidate).expect_success().package_digest
    expect(extension.package_digest, known_digest(digest), f"the digest of version {extension.version} after the crash")


@robustness.should(
    "ROB-05", "After such a crash the update is undone or on record.", basis=OBSERVED, needs=[PROCESS, WORKSPACE]
)
def test_crash_is_recorded(
    seraph_host: HostClient,
    seraph_packages: PackageBuilder,
    seraph_workspace: HostWorkspace,
    seraph_process: HostProcess,
) -> None:
    _, newer = crash_during_update(seraph_host, seraph_packages, seraph_workspace, seraph_process)
    if seraph_host.inspect(newer).version == "2.0.0":
        events = seraph_host.request("GET", route(newer, "/lifecycle")).field("lifecycle", "events")
        actions = (
            [event.get("action") for event in events if isinstance(event, dict)] if isinstance(events, list) else []
        )
        actions += [record.action for record in audit_records(seraph_host, newer)]
        assert "update" in actions, "Expected a record of the update, since the new version is live, but there is none."


@robustness.should(
    "ROB-06", "A damaged state file is reported and not overwritten.", basis=OBSERVED, needs=[WORKSPACE, DISPOSABLE]
)
def test_damaged_state(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    package, marker = installed(seraph_host, seraph_packages.low_risk()), secrets.token_hex()
    seraph_host.configure(package, {"note": marker}).result()
    whole = {path: path.read_bytes() for path in seraph_workspace.files_holding(marker.encode())}
    if not whole:
        untestable("no file in the workspace holds a package's config in clear")
    errors_before = seraph_host.request("GET", EXTENSIONS).field("load_errors")
    halves = {path: content[: len(content) // 2] for path, content in whole.items()}
    with seraph_workspace.changed(halves):
        reply = seraph_host.request("GET", EXTENSIONS)
        if reply.succeeded and (reply.field("load_errors") or []) == (errors_before or []):
            if marker in reply.response.text:
                untestable("the host still serves its state, so it has not read the damaged file")
            raise AssertionError("Expected an error once the state file is cut in half, but the list shows none.")
        seraph_host.configure(package, {"note": "later"})
        lost = [path.name for path, half in halves.items() if not seraph_workspace.files_holding(half)]
        assert not lost, f"Expected the damaged {', '.join(lost)} to be kept, but the next change overwrote it."


@robustness.should("ROB-07", "A failed install leaves nothing behind.", basis=OBSERVED)
def test_failed_install(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = with_dangling_link(seraph_packages)
    if (reply := seraph_host.install(package).approved()).succeeded:
        expect(
            seraph_host.inspect(package).status, "ready", "the status of a package that installed with a dangling link"
        )
    else:
        expect_absent(seraph_host, package, f"after its install gave status {reply.status}")


@robustness.should("ROB-08", "Install copies nothing from outside the package.", basis=implied(DOCTOR))
def test_undeclared_link(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package, reference = seraph_packages.low_risk(), "skills/linked.md"
    name = link_to_outside_skill(seraph_packages, package, reference)
    if (reply := seraph_host.install(package).approved()).refused:
        return
    reply.expect_success()
    is_copied = has_copy_of(seraph_host, package, reference, name)
    assert not is_copied, "Expected a file behind an undeclared link to stay outside, but the host has copied it in."


@robustness.should("ROB-09", "Ids that differ only in punctuation can coexist.", basis=implied(MANIFEST_REFERENCE))
def test_similar_ids(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    stem = seraph_packages.unique_name()
    first, second = installed(seraph_host, seraph_packages.low_risk(id=f"{stem}.a.b")), f"{stem}.a-b"
    seraph_host.install(seraph_packages.low_risk(id=second)).approved().expect_success(
        f"for {second} beside {first.id}"
    )
    listed = sorted(extension.id for extension in seraph_host.extensions() if extension.id.startswith(stem))
    expect(listed, sorted([first.id, second]), "the list of installed ids")


@robustness.should("ROB-10", "One package's config cannot break the list.", basis=OBSERVED, needs=[DISPOSABLE])
def test_awkward_config(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    for value in ("1e999", "NaN", '"\\ud800"'):
        seraph_host.request("POST", route(package, "/configure"), f'{{"config": {{"value": {value}}}}}').approved()
        seraph_host.request("GET", EXTENSIONS).expect_success(f"after a request to configure {value}")
        seraph_host.extensions()


@robustness.should("ROB-11", "Oversized input never gives 5xx.", basis=OBSERVED, needs=[DISPOSABLE])
@pytest.mark.parametrize("case", OVERSIZED)
def test_oversized_input(seraph_host: HostClient, seraph_packages: PackageBuilder, case: str) -> None:
    status = OVERSIZED[case](seraph_host, seraph_packages.low_risk()).status
    assert status < 500, f"Expected the {case} case to be accepted or refused, but it gave status {status}."


@robustness.should("ROB-12", "The host stays responsive during slow work.", basis=OBSERVED, needs=[MCP, DISPOSABLE])
@relies_on(catalog.mcp_packages)
def test_responsive(seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_mcp_server: McpTestServer) -> None:
    package = with_live_server(seraph_host, seraph_packages, seraph_mcp_server)
    with ThreadPoolExecutor(2) as pool, seraph_mcp_server.stalling():
        slow = pool.submit(seraph_host.test_connector, package, package["server"].reference)
        while not seraph_mcp_server.stalled.wait(0.01):
            if slow.done():
                slow.result().expect_success()
                untestable("the host's MCP test does not reach the server (CONN-04), so nothing can slow it")
        answered, _ = wait([pool.submit(seraph_host.request, "GET", "/health")], PATIENCE_SECONDS)
    assert answered, f"Expected /health to answer during a slow MCP test, but it was silent for {PATIENCE_SECONDS} s."
    answered.pop().result().expect_success("during a slow MCP test")


@robustness.should(
    "ROB-13", "An id that is also a route's name is refused, or works.", basis=OBSERVED, needs=[DISPOSABLE]
)
def test_id_like_a_route(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    for id in ("diagnostics", "channel-routing", "validate"):
        if not (reply := seraph_host.install(seraph_packages.low_risk(id=id)).approved()).refused:
            reply.expect_success(f"or be refused for the id {id}")
            shown = seraph_host.request("GET", route(id)).field("extension", "id")
            expect(shown, id, f"the id that GET {route(id)} shows, once a package with that id is installed,")
