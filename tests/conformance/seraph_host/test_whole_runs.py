"""The whole suite, twice: with every need met, and as a guest on somebody's plainer host."""

import pytest

from seraph_conformance.seraph_host import models
from tests.conformance.seraph_host.hosts import live_host

OTHER_STATUSES = {201: 200, 400: 422, 404: 410, 409: 403, 422: 400}
WHOLE_ANSWERS = {"validate": models.Validation, "source": models.Source, "configure": models.ConfigureReply}
ENVELOPES = {
    "extension": models.ExtensionReply,
    "extensions": models.ExtensionList,
    "connector": models.ConnectorReply,
    "connectors": models.ConnectorList,
}


def test_the_reference_host_passes_everything_that_can_be_observed(run_conformance):
    run = run_conformance("--seraph-host=reference", "--conformance-strict")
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
