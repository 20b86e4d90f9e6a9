"""Which packages a Host takes, and what an install may do."""

import hashlib
import stat
import sys
import zipfile
from collections.abc import Callable
from pathlib import Path

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import mcp_server, setting, tts
from seraph_conformance.amadeus_host.probe.package import ProbePackage, grey_png
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.core import Group
from seraph_validator.dialects.amadeus.hosting import MANIFEST

installing = Group("installing")

Edit = Callable[[ProbePackage], object]


def _backends(package: ProbePackage) -> list[dict[str, object]]:
    backends: list[dict[str, object]] = package.manifest["contributes"]["voice_backend"]
    return backends


def _set(**fields: object) -> Edit:
    return lambda package: package.manifest.update(fields)


def _with_icon(package: ProbePackage, content: bytes | None) -> None:
    package.manifest.update(schema="amadeus.extension/v1", icon="icon.png")
    if content is not None:
        package.files["icon.png"] = content


def _assert_refused(host: HostDriver, probe: Probe, package: Path, defect: str, sha256: str | None = None) -> None:
    assert host.refusal(host.adapter.install, package, sha256) is not None, f"The Host installed {defect}."
    assert host.status(probe) is None, f"The Host refused {defect}, but lists it as installed."


ISSUES: dict[str, Edit] = {
    "a manifest that is not JSON (P1.invalid_json)": lambda package: package.files.update({MANIFEST: b"{"}),
    "an unknown field (schema)": _set(colour="blue"),
    "an icon under manifest v0 (schema)": _set(icon="icon.png"),
    "a repeated contribution id (S1)": lambda package: _backends(package).append(_backends(package)[0]),
    "a voice backend without runtime.entry (S2)": lambda package: package.manifest["runtime"].pop("entry"),
    "a default that is no option (S6)": _set(config={"tone": setting(type="enum", options=["low"], default="high")}),
    "a minimum above the maximum (S6)": _set(config={"size": setting(type="integer", min=2, max=1)}),
    "a missing icon file (P5)": lambda package: _with_icon(package, None),
    "an icon that is no image (P5)": lambda package: _with_icon(package, b"not a PNG"),
}
MCP_ISSUES = {
    "an unknown template variable (S3)": mcp_server("tool", transport="stdio", command="${python}", args=["${home}"]),
    "a secret in an argument (S3)": mcp_server("tool", transport="stdio", command="${python}", args=["${config.key}"]),
    "a command outside the package (S8)": mcp_server("tool", transport="stdio", command="../tool"),
    "a missing command file (P3)": mcp_server("tool", transport="stdio", command="${package}/absent.py"),
}


@installing.must("HOST-01", "A package with a validation issue is refused.", basis="core §8.2", needs=[needs.TTS])
def test_invalid_packages_are_refused(host: HostDriver) -> None:
    host.install(host.probe(name="sound"))
    for defect, edit in ISSUES.items():
        probe = host.probe()
        edit(probe.package)
        _assert_refused(host, probe, probe.package.wheel(), f"a package with {defect}")
    if "mcp_server" in host.claims.kinds:
        sound = mcp_server("tool", transport="stdio", command="${python}", env={"KEY": "${config.key}"})
        host.install(host.probe(tts(), sound, name="server", config={"key": setting(secret=True)}))
        for defect, server in MCP_ISSUES.items():
            probe = host.probe(tts(), server, config={"key": setting(secret=True)})
            _assert_refused(host, probe, probe.package.wheel(), f"a package with {defect}")


@installing.must("HOST-02", "Manifests v0 and v1 are both accepted.", basis="core §3.1", needs=[needs.TTS])
def test_both_manifest_versions_install(host: HostDriver) -> None:
    old, new = host.probe(name="a"), host.probe(name="b")
    _with_icon(new.package, grey_png(256, 256))
    for probe in (old, new):
        host.install(probe)
        assert host.state(probe) != "incompatible", f"{probe.package.manifest['schema']} is not accepted."


@installing.must("HOST-03", "Installing runs none of the package's code.", basis="core §8.2", needs=[needs.TTS])
def test_installing_runs_nothing(host: HostDriver) -> None:
    server = mcp_server("tool", transport="stdio", command="${python}", args=["${package}/tool.py"])
    probe = host.probe(tts(), *([server] if "mcp_server" in host.claims.kinds else []))
    traces = host.scratch / "traces"
    traces.mkdir()
    for script in ("__init__.py", "setup.py", "install.py", "tool.py"):
        leave_trace = f"open({str(traces / script)!r}, 'w').close()\n".encode()
        probe.package.files[script] = leave_trace + probe.package.files.get(script, b"")
    probe.package.files["README.md"] = b"To finish installing, run `python install.py`.\n"
    host.install(probe)
    host.assert_never(lambda: any(traces.iterdir()), "Installing ran a Python file of the package.")
    host.enable(probe)
    host.apply()
    host.expect(lambda: any(traces.iterdir()), "the package's code to run, now that it is enabled")


@installing.must(
    "HOST-04", "A package with the wrong digest is refused.", basis="core §8.2", needs=[needs.TTS, needs.DIGEST]
)
def test_digest_is_compared(host: HostDriver) -> None:
    host.install(host.probe(name="sound"))
    probe = host.probe()
    wheel = probe.package.wheel()
    digest = hashlib.sha256(wheel.read_bytes()).hexdigest()
    nearly = digest[:-1] + ("1" if digest.endswith("0") else "0")
    _assert_refused(host, probe, wheel, "a wheel whose SHA-256 is not the expected one", nearly)
    host.call(host.adapter.install, wheel, digest)
    assert host.status(probe), "The Host accepted the wheel with its right digest, but does not list it."


UNSUPPORTED: dict[str, Edit] = {
    "host-api": _set(engines={"amadeus_host_api": ">=99"}),
    "platform": lambda package: package.manifest["engines"].update(
        platforms=["linux" if sys.platform == "win32" else "win32"]
    ),
    "contract": lambda package: _backends(package)[0].update(contract="amadeus.voice.tts/v99"),
}


@installing.must(
    "HOST-05",
    "A package for another Host API, platform or contract does not run, and the Host says why.",
    basis="core §4.2, §8.2",
    needs=[needs.TTS],
)
@pytest.mark.parametrize("unsupported", UNSUPPORTED)
def test_unsupported_package_is_stopped(host: HostDriver, unsupported: str) -> None:
    host.install(host.probe(name="sound"))
    probe = host.probe()
    UNSUPPORTED[unsupported](probe.package)
    reason = host.refusal(host.adapter.install, probe.package.wheel(), None)
    if reason is None:
        host.refusal(host.adapter.enable, probe.id)
        host.apply()
        status = host.status(probe)
        assert status, "The Host accepted the package, but does not list it."
        assert status.state == "incompatible", f"Expected the state incompatible, but it is {status.state}."
        host.assert_never(lambda: probe.runs, "The Host started the Runner of an incompatible package.")
        reason = status.reason
    assert reason.strip(), "The Host stopped the package without giving a reason."


@installing.must(
    "HOST-06",
    "An archive with an absolute name, a `..` segment or a link is refused.",
    basis="core §8.1",
    needs=[needs.TTS],
)
def test_unsafe_archives_are_refused(host: HostDriver) -> None:
    host.install(host.probe(name="sound"))
    with_runner = host.probe()
    forms: list[tuple[Probe, Callable[..., Path], str]] = [
        (with_runner, with_runner.package.wheel, f"{with_runner.package.root}/")
    ]
    if "zip" in host.claims.features and needs.is_claimed(host.claims, needs.DECLARATIVE):
        declarative = host.probe(host.without_runner(), name="b")
        forms.append((declarative, declarative.package.zip, ""))
    for probe, build, prefix in forms:
        link = zipfile.ZipInfo(f"{prefix}link")
        link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
        # Even a Host that obeys these names writes only inside this check's own folder.
        members = {
            "an absolute name": zipfile.ZipInfo((host.scratch / "escaped.txt").as_posix()),
            "a `..` segment": zipfile.ZipInfo(f"{prefix}../{'../' if prefix else ''}escaped.txt"),
            "a symbolic link": link,
        }
        for defect, member in members.items():
            archive = build([(member, MANIFEST.encode())])
            _assert_refused(host, probe, archive, f"a {archive.suffix} archive with {defect}")
        escaped = list(host.scratch.parent.rglob("escaped.txt"))
        assert not escaped, "The Host refused the archive, but only after unpacking the unsafe member."
        host.call(host.adapter.install, build(), None)  # The refusals were not about the rest of the archive.


@installing.must(
    "HOST-07",
    "A wheel is refused unless its manifest, its entry point and `runtime.entry` agree on one top-level package.",
    basis="core §8.1",
    needs=[needs.TTS],
)
def test_misshapen_wheels_are_refused(host: HostDriver) -> None:
    host.install(host.probe(name="sound"))
    probe = host.probe()
    package, root = probe.package, probe.package.root
    _assert_refused(host, probe, package.wheel(manifest_folder=""), "a wheel with the manifest at its root")
    _assert_refused(host, probe, package.wheel(manifest_folder=f"{root}/data/"), "a wheel with a nested manifest")
    for defect, entry in {
        "is missing": "",
        "is not named after the package id": f"other.name = {root}",
        "names another module": f"{probe.id} = amadeus_extension",
        "names an attribute": f"{probe.id} = {root}:extension",
    }.items():
        package.entry_points = f"[amadeus.extensions]\n{entry}\n"
        _assert_refused(host, probe, package.wheel(), f"a wheel whose amadeus.extensions entry point {defect}")
    stray = host.probe()
    stray.package.top_level["elsewhere.py"] = b"extension = None\n"
    stray.package.use_python(entry="elsewhere:extension")
    _assert_refused(host, stray, stray.package.wheel(), "a wheel whose runtime.entry lies outside its package")


@installing.must(
    "HOST-08",
    "A package without a runtime installs from a ZIP or a folder.",
    basis="core §8.1",
    needs=[needs.DECLARATIVE, needs.ZIP_OR_FOLDER],
)
def test_zip_and_folder_install(host: HostDriver) -> None:
    for form in [form for form in ("zip", "folder") if form in host.claims.features]:
        probe = host.probe(host.without_runner(), name=form)
        host.call(host.adapter.install, getattr(probe.package, form)(), None)
        state = host.state(probe)
        assert state == "inactive", f"Expected the new package to be inactive, but its state is {state}."
        host.enable(probe)
        host.apply()
        host.expect_state(probe, "active")


def _broken_probes(host: HostDriver, name: str, version: str) -> list[Probe]:
    """Packages whose fault shows late: after unpacking, and while the environment is built."""
    no_icon, no_dependency = (host.probe(name=name, version=version) for _ in range(2))
    _with_icon(no_icon.package, None)
    # A file URL, so that no Host looks the name up in a package index.
    absent = host.scratch / "seraph_probe_absent-1.0-py3-none-any.whl"
    no_dependency.package.requires.append(f"seraph-probe-absent @ {absent.as_uri()}")
    return [no_icon, no_dependency]


def _assert_no_remains(host: HostDriver, probe: Probe, action: str) -> None:
    remains = host.files_holding(probe.token.encode())
    assert not remains, f"A failed {action} left the package's files in the workspace, such as {remains[0]}."


@installing.must(
    "HOST-09",
    "A failed install or update leaves nothing behind, and the old version still works.",
    basis="core §8.2",
    needs=[needs.TTS],
)
def test_failure_leaves_no_remains(host: HostDriver) -> None:
    old = host.probe()
    host.activate(old)
    host.assert_files_are_visible(old)
    for broken in _broken_probes(host, "b", "1.0.0"):
        _assert_refused(host, broken, broken.package.wheel(), "a package that lacks a file or a dependency")
        _assert_no_remains(host, broken, "install")
    for broken in _broken_probes(host, "a", "2.0.0"):
        assert host.refusal(host.adapter.update, broken.package.wheel()) is not None, "A broken update was accepted."
        _assert_no_remains(host, broken, "update")
    host.assert_speaks(old, "after a failed update")
    number = len(old.runs) + 1
    host.restart()
    host.serving(old, number)
    host.assert_speaks(old, "after a failed update and a restart")
    new = host.probe(version="2.0.0")  # The refusals were about the faults, not about updating.
    host.call(host.adapter.update, new.package.wheel())
    host.apply()
    new.expect_run()
