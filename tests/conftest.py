from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from seraph_validator import pipeline, verdicts
from seraph_validator.cli import main

PRIVILEGE_NOT_HELD = 1314
SKIPPED = pytest.StashKey[bool]()

settings.register_profile(
    "kit", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("kit")


def pytest_make_parametrize_id(val):
    """pytest puts a test's id into an environment variable, and Windows limits the length of those."""
    return f"{val[:40]!a}...{len(val)}" if isinstance(val, str | bytes) and len(val) > 1000 else None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Windows lets only administrators and Developer Mode make links. A test that is refused one cannot run."""
    report = yield
    if call.excinfo and getattr(call.excinfo.value, "winerror", None) == PRIVILEGE_NOT_HELD:
        report.outcome, report.longrepr = "skipped", (str(item.path), item.location[1] + 1, "needs symbolic links")
    item.stash[SKIPPED] = report.skipped
    return report


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's packages and schemas, which is not part of the project."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "corpus").is_dir():
        pytest.skip("needs third-party files in ../shared, which a clone does not have")
    return folder


@pytest.fixture(autouse=True)
def _crashes_are_raised(request, monkeypatch):
    """Users get an `internal-error` finding for a bug; a test must get the traceback."""

    def reraise(context, manifest, error):
        raise error

    if "contained_crashes" not in request.fixturenames:
        monkeypatch.setattr(pipeline, "_report_crash", reraise)


@pytest.fixture
def contained_crashes():
    """Ask for this to see what users see of a bug."""


@pytest.fixture(autouse=True)
def _marked_rules_fire(request, monkeypatch):
    """A rule counts as tested by `@pytest.mark.fires(RULE)` only if that test really produces the finding."""
    claimed = {rule for marker in request.node.iter_markers("fires") for rule in marker.args}
    fired = set()
    if claimed:
        apply = verdicts._apply_severities
        monkeypatch.setattr(
            verdicts,
            "_apply_severities",
            lambda found, options: fired.update(f.rule for f in found) or apply(found, options),
        )
    yield
    assert claimed <= fired or request.node.stash.get(SKIPPED, False), (
        f"marked as firing, but did not: {sorted(claimed - fired)}"
    )


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def kit(capsys, monkeypatch, tmp_path):
    """Runs `seraph-kit` in the test's own folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*words):
        status = main([str(word) for word in words])
        return Run(status, *capsys.readouterr())

    return run
