"""The fixtures in a user's own tests, and the clean-up after them."""

import re
from pathlib import Path

import pytest

from seraph_conformance.seraph_host.sample_packages import PackageBuilder
from tests.conformance.seraph_host.hosts import live_host

MANUAL = Path(__file__).parents[3] / "docs" / "python-api.md"


def test_the_manuals_example_passes_and_is_cleaned_up(run_conformance, tmp_path):
    (example,) = re.findall(
        r'```python title="test_my_host.py"\n(.*?)```', MANUAL.read_text(encoding="utf-8"), re.DOTALL
    )
    (tmp_path / "test_from_manual.py").write_text(example, encoding="utf-8")
    with live_host(tmp_path) as host:
        before = host.listings()
        run = run_conformance(host.option, "test_from_manual.py", "-m", "not conformance", cwd=tmp_path, report=False)
        assert host.listings() == before
    assert "2 passed" in run.output
    assert run.status == 0
    hostless = run_conformance("test_from_manual.py", "-rs", cwd=tmp_path, report=False)
    assert "2 skipped" in hostless.output
    assert "pass --seraph-host=URL" in hostless.output


def test_clean_up_never_removes_a_package_that_was_there_before(tmp_path):
    def crash_on_refusal(answer):
        if answer.path.endswith("/install") and answer.status >= 400:
            answer.status = 500

    with live_host(tmp_path, crash_on_refusal) as host:
        package = host.packages.low_risk()
        host.operator.request("POST", "/api/extensions/install", {"path": package.host_path}).result()
        assert host.operator.install(package).status == 500
        host.operator.clean_up()
        assert host.operator.find(package) is not None


def test_clean_up_uses_up_an_approval_and_denies_the_pending(tmp_path):
    with live_host(tmp_path) as host:
        approved, pending = host.packages.high_risk(), host.packages.high_risk()
        host.operator.approve(host.operator.install(approved).expect_pause())
        host.operator.install(pending).expect_pause()
        host.operator.clean_up()
        assert host.operator.pending_approvals() == []
        assert host.operator.find(approved) is None
        assert host.operator.install(approved).paused


@pytest.mark.parametrize(
    ("host_root", "named"), [("/srv/kit", "/srv/kit/a/b"), (r"D:\shared/kit", r"D:\shared\kit\a\b")]
)
def test_a_path_has_the_separators_of_the_host(tmp_path, host_root, named):
    assert PackageBuilder(tmp_path, host_root, "kit").host_path(tmp_path / "a/b") == named
