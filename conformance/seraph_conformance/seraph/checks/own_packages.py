"""The user's own packages, from `--extension-packages`: one test for each, and with a host a round trip."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest
import yaml

from seraph_conformance.core import Group, skip
from seraph_conformance.seraph.checks.common import CREATE, expect, expect_absent
from seraph_conformance.seraph.packages import Package, PackageBuilder
from seraph_conformance.seraph.settings import DISPOSABLE, HOST

if TYPE_CHECKING:
    from seraph_conformance.seraph.client import Host
    from seraph_validator import PackageReport

packages = Group("packages")

_REPORTS = pytest.StashKey["list[PackageReport]"]()
_DISPLACING = ("observer_definitions", "channel_adapters")


def _reports(config: pytest.Config) -> list[PackageReport]:
    from seraph_validator import validate

    if _REPORTS not in config.stash:
        paths = [Path(path).expanduser() for path in config.getoption("extension_packages")]
        config.stash[_REPORTS] = [report for path in paths for report in validate(path).packages]
    return config.stash[_REPORTS]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    reports = _reports(metafunc.config)
    metafunc.parametrize("report", reports, ids=[report.id or Path(report.path).name for report in reports])


@packages.must("PKG-01", "Each package passes static validation.", basis="seraph-kit validate")
def test_valid(report: PackageReport) -> None:
    if not report.ok:
        errors = [finding for finding in report.findings if finding.severity == "error"]
        lines = [
            f"{':'.join(str(part) for part in (each.file, each.line, each.column) if part)}: "
            f"{each.message} [{each.rule}]" + (f"\n    {each.hint}" if each.hint else "")
            for each in errors
        ]
        raise AssertionError("\n".join(lines))


@packages.must("PKG-02", "Each Seraph package installs, enables, disables and is removed.", basis=CREATE, needs=[HOST])
def test_round_trip(report: PackageReport, seraph_host: Host, seraph_packages: PackageBuilder) -> None:
    if report.dialect != "seraph":
        skip(f"{report.path} is not a Seraph package")
    if not report.ok:
        skip(f"{report.path} fails static validation (PKG-01)")
    if not Path(report.path).is_dir():
        skip(f"{report.path} is in an archive, and a Seraph host installs only folders")
    package = seraph_packages.from_folder(report.path)
    _skip_if_it_would_disturb(seraph_host, package)
    seraph_host.install(package).result()
    if _can_be_enabled(seraph_host, package):
        expect(seraph_host.enable(package).result().enabled, True, "`enabled` after enable")
        expect(seraph_host.disable(package).result().enabled, False, "`enabled` after disable")
    seraph_host.remove(package).result()
    expect_absent(seraph_host, package, "after its removal")


def _can_be_enabled(host: Host, package: Package) -> bool:
    """Not if it has nothing to switch, or a connector that waits for values which only its operator has."""
    waiting = any(each.health.state == "requires_config" for each in host.connectors(package).values())
    return not waiting and host.inspect(package).enabled is not None


def _skip_if_it_would_disturb(host: Host, package: Package) -> None:
    if any(extension.id == package.id for extension in host.extensions()):
        skip(f"the host already has {package.id}, and the round trip would remove it")
    if host.disposable:
        return
    contributes = package.manifest["contributes"]
    if any(contributes.get(type) for type in _DISPLACING):
        skip(f"{package.id} would displace the host's own observers or adapters: {DISPOSABLE.how}")
    # Seraph switches skills and workflows by name, so disabling ours would disable a namesake.
    references = [*contributes.get("skills", ()), *contributes.get("workflows", ())]
    names = {yaml.safe_load(package.read(reference).split("---")[1].strip())["name"] for reference in references}
    if shared := sorted(names & {entry.name for entry in (*host.skills(), *host.workflows())}):
        skip(f"the host already has a skill or workflow named {', '.join(shared)}: {DISPOSABLE.how}")
