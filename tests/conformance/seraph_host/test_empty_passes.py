"""A pass needs evidence, and one missing route or feature is one failure."""

import json
import re
from pathlib import Path

import pytest
import yaml
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from seraph_conformance.seraph_host.reference import approvals, create_app
from seraph_conformance.seraph_host.reference.serve import running
from tests.conformance.faults import skips

METHODS = ["GET", "POST", "PUT", "DELETE"]
SEVEN_ROUTES = r"GET /api/extensions(/[^/]+)?|DELETE /api/extensions/[^/]+|POST .*/(validate|install|enable|disable)"


@pytest.fixture
def run_against(run_conformance, tmp_path):
    def run(app, *options):
        (tmp_path / "workspace").mkdir(exist_ok=True)
        needs = ["--seraph-disposable", "--seraph-mcp=loopback", f"--seraph-workspace={tmp_path / 'workspace'}"]
        with running(app) as url:
            return run_conformance(f"--seraph-host={url}", *needs, "--conformance-strict", "--tb=no", *options)

    return run


def answering(answer):
    """A host with no state. `answer(path, body)` gives a status and a body."""
    app = FastAPI()

    @app.api_route("/{path:path}", methods=METHODS)
    async def serve(request: Request, path: str):
        body = await request.body()
        status, content = answer(path, json.loads(body) if body.startswith(b'{"path": "') else {})
        return JSONResponse(content, status)

    return app


def without_routes(app, is_missing):
    async def serve(scope, receive, send):
        is_lacking = scope["type"] == "http" and is_missing(f"{scope['method']} {scope['path']}")
        await (JSONResponse({"detail": "Not Found"}, 404) if is_lacking else app)(scope, receive, send)

    return serve


def agreeable(path, body):
    """A well-formed yes to everything."""
    try:
        id = yaml.safe_load(Path(body["path"], "manifest.yaml").read_bytes())["id"]
    except (KeyError, OSError, RecursionError, yaml.YAMLError):
        id = [*path.split("/"), "", ""][2]
    texts = {"version": "1.0.0", "display_name": "A", "kind": "capability-pack", "trust": "local", "status": "ready"}
    extension = {"id": id, **texts, "location": "workspace", "package_digest": "0", "config": {}}
    extension |= {"enabled": not path.endswith("disable"), "contributions": [], "issues": []}
    lists = dict.fromkeys(("load_errors", "results", "extensions", "skills", "workflows", "servers", "items"), ())
    plan = {"mode": "new_install", "recommended_action": "install"}
    answer = {"ok": True, "extension_id": id, "lifecycle_plan": plan, "extension": extension, "connectors": [], **lists}
    return 200, [] if path.endswith(("pending", "events")) else answer


def test_a_host_that_refuses_everything_passes_nothing(run_against):
    run = run_against(answering(lambda path, body: (422, {"detail": "No."})))
    assert (run.ids("passed"), run.ids("error"), run.status) == ([], ["VAL-01"], 1)


def test_a_host_that_finds_every_package_wrong_passes_nothing(run_against):
    report = {"ok": False, "extension_id": "a", "load_errors": ["No."], "results": []}
    run = run_against(answering(lambda path, body: (200, report) if path.endswith("validate") else (422, {})))
    assert run.ids("passed") == run.ids("error") == []
    assert run.ids("failed") == ["VAL-01", "LIFE-01", "SRC-10", "SRC-13", "CONN-06", "GOV-07"]


def test_a_host_that_answers_with_nothing_passes_nothing(run_against):
    run = run_against(answering(lambda path, body: (200, {})))
    assert run.ids("passed") == run.ids("error") == []


@pytest.mark.slow
def test_a_host_that_agrees_and_does_nothing_passes_only_what_asks_for_a_yes(run_against):
    run = run_against(answering(agreeable))
    assert run.ids("passed") == ["VAL-01", "VAL-02", "VAL-11", "VAL-13", "VAL-15", "LIFE-01", "ROB-11"]
    assert run.ids("error") == []


def test_three_missing_routes_are_three_failures_and_no_refusals(run_against, tmp_path):
    app = without_routes(create_app(tmp_path / "workspace"), re.compile(".*/(update|source|configure)").fullmatch)
    needing = {
        "UPD-02": ["UPD-03", "UPD-04", "UPD-07", "GOV-04", "CONN-09"],
        "SRC-01": ["SRC-02", "SRC-04", "SRC-05", "SRC-09", "APPR-15", "OBS-02"],
        "LIFE-14": ["LIFE-09", "LIFE-10", "CONN-12", "CONN-15", "CONN-17", "ROB-10", "MODEL-01"],
    }
    run = run_against(app, "-k", " or ".join([*needing, *(id for ids in needing.values() for id in ids)]))
    assert (run.ids("passed"), run.ids("failed")) == ([], ["LIFE-14", "UPD-02", "SRC-01"])
    for failure, ids in needing.items():
        assert {id for id in ids if f"(see {failure})" in run.requirements[id]["reason"]} == set(ids)


@pytest.mark.slow
def test_a_host_with_seven_routes_gets_one_failure_for_each_missing_feature(run_against, tmp_path):
    run = run_against(
        without_routes(create_app(tmp_path / "workspace"), lambda line: not re.fullmatch(SEVEN_ROUTES, line))
    )
    failed = "LIFE-04 LIFE-14 UPD-02 APPR-04 APPR-05 APPR-06 SRC-01 SRC-10 SRC-13 CONN-01 CONN-06 AUDIT-01 AUDIT-02"
    assert run.ids("failed") == f"{failed} GOV-01 GOV-02 GOV-07".split()
    assert run.ids("error") == []
    assert "/api/activity/ledger" in run.requirements["AUDIT-02"]["reason"]
    assert {"VAL-03", "LIFE-03", "APPR-01"} <= set(run.ids("passed"))
    assert {id.partition("-")[0] for id in run.ids("passed")} <= {"VAL", "LIFE", "UPD", "OVR", "APPR", "GOV", "ROB"}
    assert not {"APPR-07", "APPR-19", "UPD-03", "LIFE-10", "LIFE-11", "ROB-10"} & set(run.ids("passed"))


def test_a_host_with_no_gate_gets_one_failure(run_against, tmp_path):
    with skips(approvals, "require").applied():
        run = run_against(create_app(tmp_path / "workspace"), "-k", "APPR or SRC-08 or AUDIT-05 or MODEL")
    assert (run.ids("passed"), run.ids("failed")) == ([], ["APPR-01"])


def test_a_host_with_no_validation_is_still_tested(run_against, tmp_path):
    app = without_routes(create_app(tmp_path / "workspace"), lambda line: line.endswith("/validate"))
    run = run_against(app, "-k", "VAL-01 or VAL-04 or LIFE-01")
    assert (run.ids("passed"), run.ids("failed")) == (["LIFE-01"], ["VAL-01"])


def test_a_missing_raw_route_does_not_protect_a_server(run_against, tmp_path):
    run = run_against(
        without_routes(create_app(tmp_path / "workspace"), lambda line: "/token" in line), "-k", "CONN-05"
    )
    assert "needs POST /api/mcp/servers/NAME/token" in run.requirements["CONN-05"]["reason"]
    assert run.outcome("CONN-05") == "skipped"


def test_a_feature_that_failed_its_trial_fails_its_requirement_even_if_it_works_later(run_against, tmp_path):
    refusals = iter([True] * 2)  # in VAL-15, and in the trial after it
    app = without_routes(create_app(tmp_path / "workspace"), lambda line: "/install" in line and next(refusals, False))
    run = run_against(app, "-k", "VAL-15 or LIFE-01")
    assert (run.outcome("VAL-15"), run.outcome("LIFE-01")) == ("skipped", "failed")
