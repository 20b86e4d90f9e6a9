"""The user's own packages, from `--extension-packages`: a test for each and for each saved case, and a round trip."""

from pathlib import Path

import pytest

from seraph_conformance.core import Group, skip
from seraph_conformance.packages.suite import package_paths
from seraph_conformance.seraph_host.checks import CREATE
from seraph_conformance.seraph_host.checks.common import expect, expect_absent
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.options import DISPOSABLE, HOST
from seraph_conformance.seraph_host.sample_packages import PackageBuilder, SamplePackage
from seraph_validator import PackageReport, validate
from seraph_validator.dialects.seraph.hosting import CaseResult, load_package, run_cases

packages = Group("packages")

_REPORTS = pytest.StashKey[list[PackageReport]]()
_DISPLACING = ("observer_definitions", "channel_adapters")


def _reports(config: pytest.Config) -> list[PackageReport]:
    if _REPORTS not in config.stash:
        config.stash[_REPORTS] = [report for path in package_paths(config) for report in validate(path).packages]
    return config.stash[_REPORTS]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "case" in metafunc.fixturenames:
        cases = run_cases([str(path) for path in package_paths(metafunc.config)]).results
        ids = [f"{Path(case.package).resolve().name}/{Path(case.file).name}: {case.name}" for case in cases]
        metafunc.parametrize("case", cases or [None], ids=ids or ["none"])
        return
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
def test_round_trip(report: PackageReport, seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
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


@packages.must("PKG-03", "Each saved case of a package's workflows passes.", basis="seraph-kit test")
def test_saved_case(case: CaseResult | None) -> None:
    if case is None:
        skip("no package has a saved case under `tests/`")
    if not case.ok:
        raise AssertionError(f"{case.title} fails\n{case.reason}")


def _can_be_enabled(host: HostClient, package: SamplePackage) -> bool:
    """Not if it has nothing to switch, or a connector that waits for values which only its operator has."""
    waiting = any(each.health.state == "requires_config" for each in host.connectors(package).values())
    return not waiting and host.inspect(package).enabled is not None


def _skip_if_it_would_disturb(host: HostClient, package: SamplePackage) -> None:
    if any(extension.id == package.id for extension in host.extensions()):
        skip(f"the host already has {package.id}, and the round trip would remove it")
    if host.disposable:
        return
    parts = load_package(str(package.root)).package.contributions
    if any(part.type in _DISPLACING for part in parts):
        skip(f"{package.id} would displace the host's own observers or adapters: {DISPOSABLE.how}")
    # Seraph switches skills and workflows by name, so disabling ours would disable a namesake.
    names = {part.name for part in parts if part.type in ("skills", "workflows")}
    if shared := sorted(names & {entry.name for entry in (*host.skills(), *host.workflows())}):
        skip(f"the host already has a skill or workflow named {', '.join(shared)}: {DISPOSABLE.how}")
