"""The whole suite, twice: with every need met, and as a guest on somebody's plainer host."""

import pytest

from seraph_conformance.seraph_host import models
from seraph_conformance.seraph_host.checks.features import tracker
from seraph_conformance.seraph_host.suite import SUITE
from tests.conformance import faults
from tests.conformance.seraph_host.hosts import live_host

OTHER_STATUSES = {201: 200, 400: 422, 404: 410, 409: 403, 422: 400}
WHOLE_ANSWERS = {"validate": models.Validation, "source": models.Source, "configure": models.ConfigureReply}
ENVELOPES = {
    "extension": models.ExtensionReply,
    "extensions": models.ExtensionList,
    "connector": models.ConnectorReply,
    "connectors": models.ConnectorList,
}


@pytest.fixture(scope="module")
def whole_run(run_conformance):
    """The run, and each pair of a requirement and a feature that its checks use."""
    uses = set()

    def note(features, id, own, others, host, **options):
        uses.update((id, feature) for feature in (*others, *tracker.features_used_by(host)))

    with faults.before(tracker.FeatureTracker, "_settle", note).applied():
        return run_conformance("--seraph-host=reference", "--conformance-strict"), uses


def test_no_check_is_skipped_for_a_feature_whose_failure_would_count_for_less(whole_run):
    requirements = {each.id: each for each in SUITE.requirements()}
    uses = list(whole_run[1])
    assert len(uses) > 300
    for id, feature in uses:
        user, owner = requirements[id], requirements[feature.requirement]
        assert owner.level in ("MUST", user.level), (id, feature.name)
        assert set(owner.needs) <= set(user.needs), (id, feature.name)
        uses += [(id, need) for need in feature.needs]


def test_the_reference_host_passes_everything_that_can_be_observed(whole_run):
    run, _ = whole_run
    others = {id: entry["reason"] for id, entry in run.requirements.items() if entry["outcome"] != "passed"}
    assert list(others) == ["CHAN-06"], others
    assert run.status == 0
    assert "may still hold" not in run.output


def only_minimal(value):
    if isinstance(value, list):
        return [only_minimal(item) for item in value]
    if isinstance(value, models.Wire):
        return {name: only_minimal(getattr(value, name)) for name in type(value).model_fields}
    return value


def plainer(answer):
    """Answer with the minimal fields alone, and with other status codes than Seraph's."""
    if answer.status < 300 and isinstance(answer.body, dict):
        action = answer.path.rpartition("/")[2]
        if action in WHOLE_ANSWERS:
            answer.body = only_minimal(WHOLE_ANSWERS[action].model_validate(answer.body))
        else:
            for key in answer.body.keys() & ENVELOPES.keys():
                answer.body[key] = only_minimal(getattr(ENVELOPES[key].model_validate(answer.body), key))
    answer.status = OTHER_STATUSES.get(answer.status, answer.status)


@pytest.fixture(scope="module")
def guest_run(run_conformance, tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    (folder / "shared").mkdir()
    (folder / "cwd").mkdir()
    changed = []

    def watch(answer):
        plainer(answer)
        if answer.method != "GET":
            changed.append(answer.path)

    with live_host(folder, watch) as host:
        package = host.packages.low_risk()
        host.operator.install(package).result()
        host.operator.configure(package, {"note": "the operator's"}).result()
        host.operator.add_mcp_server("operator-server", "https://operator.invalid/mcp").result()
        approval_id = host.operator.install(host.packages.high_risk()).expect_pause()
        before = host.listings()
        changed.clear()
        run = run_conformance(host.option, f"--seraph-shared-dir={folder / 'shared'}", cwd=folder / "cwd")
        touched = [path for path in changed if any(name in path for name in ("operator", "seraph.", approval_id))]
        yield run, before, host.listings(), touched, folder


@pytest.mark.slow
def test_a_default_run_is_fair_and_leaves_no_trace(guest_run):
    run, before, after, touched, folder = guest_run
    # Only these two SHOULDs ask for an exact status.
    assert run.ids("failed") == ["LIFE-10", "APPR-19"]
    assert run.status == 0
    assert len(run.ids("passed")) > 80
    assert after == before
    assert touched == []
    assert list((folder / "shared").iterdir()) == []
    assert {path.name for path in (folder / "cwd").iterdir()} <= {".pytest_cache", ".hypothesis"}
    assert all("--seraph-" in run.requirements[id]["reason"] for id in run.ids("skipped"))
    assert "audit events and update snapshots stay" in run.output
