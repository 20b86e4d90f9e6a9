"""Hosts that are absent, locked, mute or garbled get one clear verdict, and nobody's secrets are shown."""

import itertools
import json
import socket
import sys
import threading

import pytest

from seraph_conformance.core.command_lines import join_command
from tests.conformance.seraph_host.hosts import HANG_UP, live_host

TOKEN = "tok-5d41402abc4b2a76"


def only_error(run):
    assert run.status == 1
    assert run.ids("passed") == run.ids("failed") == []
    (id,) = run.ids("error")
    return run.requirements[id]["reason"]


def test_an_absent_host_is_one_error(run_conformance):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        run = run_conformance(f"--seraph-host=http://me:{TOKEN}@127.0.0.1:{unlistening.getsockname()[1]}")
    assert "No host answers at" in only_error(run)
    assert TOKEN not in run.output + json.dumps(run.report)


def test_a_mute_host_is_one_error(run_conformance):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        run = run_conformance(f"--seraph-host=http://127.0.0.1:{mute.getsockname()[1]}", "--seraph-timeout=0.2")
    assert "no answer within 0.2 s" in only_error(run)


def test_a_command_that_fails_shows_its_output(run_conformance):
    command = join_command([sys.executable, "-c", "raise SystemExit('no database')"])
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unlistening.getsockname()[1]}"
        run = run_conformance(f"--seraph-host={url}", f"--seraph-host-command={command}", "-k", "VAL")
    assert "ended with status 1" in only_error(run)
    assert "no database" in run.output


def test_a_running_host_is_not_taken_for_the_commands(run_conformance, tmp_path):
    with live_host(tmp_path) as host:
        run = run_conformance(host.option, f"--seraph-host-command={sys.executable} -V", "-k", "VAL")
    assert "already answers" in only_error(run)


def test_a_wrong_root_is_named(run_conformance, tmp_path):
    with live_host(tmp_path) as host:
        assert "the root of a running Seraph host" in only_error(run_conformance(f"{host.option}/api", "-k", "VAL"))


def test_the_shared_folder_may_have_another_name_on_the_host(run_conformance, tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir()
    with live_host(tmp_path) as host:
        options = host.option, f"--seraph-shared-dir={ours}", f"--seraph-shared-dir-on-host={theirs}", "-k", "LIFE-02"
        run = run_conformance(*options)
        assert "could not read a sound package" in only_error(run)
        assert "--seraph-shared-dir-on-host" in run.output
        theirs.symlink_to(ours)
        assert run_conformance(*options).outcome("LIFE-02") == "passed"


def test_credentials_are_asked_for_then_sent_and_masked(run_conformance, tmp_path):
    def guard(answer):
        if answer.headers.get("authorization") != f"Bearer {TOKEN}":
            answer.status, answer.body = 401, {"detail": "Who are you?"}
        elif answer.path.endswith("/install"):
            answer.status, answer.body = 500, {"detail": f"The token {TOKEN} broke it."}

    with live_host(tmp_path, guard) as host:
        assert "--seraph-header" in only_error(run_conformance(host.option, "-k", "VAL"))
        run = run_conformance(host.option, f"--seraph-header=Authorization: Bearer {TOKEN}", "-k", "VAL-01 or LIFE-01")
    assert (run.outcome("VAL-01"), run.outcome("LIFE-01")) == ("passed", "failed")
    assert "The token *** broke it." in run.output
    assert TOKEN not in run.output + json.dumps(run.report)


@pytest.mark.parametrize(
    ("status", "detail", "advice"),
    [
        (401, "Not authenticated", "want a login cookie"),
        (403, {"code": "mutation_origin_required"}, "want an Origin header"),
        (403, {"code": "origin_forbidden"}, "want an Origin header"),
        (503, {"code": "auth_not_configured"}, "until they have a login secret"),
        (503, "Starting", "may still be starting"),
    ],
)
def test_a_newer_seraphs_demands_are_named(run_conformance, tmp_path, status, detail, advice):
    def lock_out(answer):
        answer.status, answer.body = status, {"detail": detail}

    with live_host(tmp_path, lock_out) as host:
        assert advice in only_error(run_conformance(host.option, "-k", "VAL-01"))


def test_an_expired_login_is_no_refusal(run_conformance, tmp_path):
    validations = []

    def expire(answer):
        validations.append(answer.path.endswith("/validate"))
        if sum(validations) > 2:  # the run's first, and VAL-01's
            answer.status, answer.body = 401, {"detail": "Expired."}

    with live_host(tmp_path, expire) as host:
        run = run_conformance(host.option, "-k", "VAL-01 or VAL-04 or VAL-07")
    assert [run.outcome(id) for id in ("VAL-01", "VAL-04", "VAL-07")] == ["passed", "error", "skipped"]
    assert "login cookie" in run.requirements["VAL-04"]["reason"]


def test_a_failure_shows_the_files_as_they_were_sent(run_conformance, tmp_path):
    def never_pause_twice(answer):
        if answer.status == 409 and next(pauses) == 2:
            answer.status, answer.body = 422, {"detail": "No."}

    pauses = itertools.count()  # The first is the gate's trial.
    with live_host(tmp_path, never_pause_twice) as host:
        run = run_conformance(host.option, "-k", "APPR-18")
    (check,) = run.requirements["APPR-18"]["checks"]
    first, merged = (each["sent"] for each in check["exchanges"] if "files of the package" in each["title"])
    assert first.startswith("--- manifest.yaml\nid: kit-test-")
    assert "tool: write_file" in first
    assert first.endswith("--- zz1\nA\n--- zz2\nB")
    assert "--- zz1\nAzz2" in merged
    assert "--- zz2" not in merged


def without_version(body):
    del body["extensions"][0]["version"]
    return body


def with_text_for_a_switch(body):
    body["extensions"][0]["enabled"] = "false"
    return body


@pytest.mark.parametrize(
    ("garble", "message"),
    [
        (without_version, "/extensions/0/version: Field required"),
        (with_text_for_a_switch, "/extensions/0/enabled: Input should be a valid boolean"),
        (lambda body: body["extensions"], "is malformed"),
        (lambda body: json.dumps(body).encode()[:-1], "Expected JSON"),
        (lambda body: b"[" * 100_000, "Expected JSON"),
    ],
)
def test_a_malformed_list_fails_and_shows_nothing_of_the_operators(run_conformance, tmp_path, garble, message):
    def rewrite(answer):
        if answer.path == "/api/extensions" and is_garbling:
            answer.body = garble(answer.body)

    is_garbling = False
    with live_host(tmp_path, rewrite) as host:
        package = host.packages.low_risk(id="a.first")
        host.operator.install(package).result()
        host.operator.configure(package, {"note": "plain-private-words"}).result()
        is_garbling = True
        run = run_conformance(host.option, "-k", "LIFE-02")
    assert run.outcome("LIFE-02") == "failed"
    assert message in run.requirements["LIFE-02"]["reason"]
    assert "plain-private-words" not in run.output + json.dumps(run.report)
    assert str(tmp_path / "workspace") not in run.output


def test_a_lost_answer_is_an_error_and_its_package_is_still_removed(run_conformance, tmp_path):
    hung_up = threading.Event()

    def hang_up(answer):
        if answer.path.endswith("/install") and not hung_up.is_set():
            hung_up.set()
            answer.body = HANG_UP

    with live_host(tmp_path, hang_up) as host:
        before = host.listings()
        run = run_conformance(host.option, "-k", "LIFE-01 or LIFE-02")
        assert host.listings() == before
    assert (run.outcome("LIFE-01"), run.outcome("LIFE-02")) == ("error", "passed")
    assert "POST /api/extensions/install -> no answer" in run.output


def test_a_host_that_dies_is_not_tried_again_and_again(run_conformance, tmp_path):
    died = threading.Event()

    def die(answer):
        if answer.path.endswith("/install") or died.is_set():
            died.set()
            answer.body = HANG_UP

    with live_host(tmp_path, die) as host:
        run = run_conformance(host.option, "-k", "LIFE")
    assert run.ids("error") == ["LIFE-01", "LIFE-02"]
    assert "stopped answering" in run.requirements["LIFE-02"]["reason"]
    assert "python -m seraph_conformance sweep" in run.output


def test_what_a_host_installs_against_its_word_is_swept(run_conformance, tmp_path):
    def deny_installing(answer):
        if answer.path.endswith("/install"):
            answer.status, answer.body = 422, {"detail": "No."}

    with live_host(tmp_path, deny_installing) as host:
        before = host.listings()
        assert run_conformance(host.option, "-k", "LIFE-01").outcome("LIFE-01") == "failed"
        assert host.listings() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--seraph-host=localhost:8004"], "--seraph-host: expected an address"),
        (["--seraph-host=http://[bad"], "--seraph-host: expected an address"),
        (["--seraph-host="], "--seraph-host: expected an address"),
        (["--seraph-host=reference", f"--seraph-header={TOKEN}"], "'Name: value'"),
        (["--seraph-host=reference", "--seraph-timeout=0"], "seconds above 0"),
        (["--seraph-host=reference", "--seraph-shared-dir=absent"], "is not a folder"),
        (["--seraph-host=reference", "--seraph-shared-dir-on-host=/shared"], "needs --seraph-shared-dir"),
        (["--seraph-host=reference", "--seraph-mcp=http://mcp.invalid"], "needs --seraph-mcp-listen"),
        (["--seraph-host=reference", "--seraph-workspace=."], "brings its own"),
        pytest.param(
            ["--seraph-host=reference", "--seraph-host-command='open"],
            "No closing quotation",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="on Windows a quote need not be closed"),
        ),
        (["--seraph-disposable"], "need --seraph-host"),
        (["--extension-packages=absent"], "does not exist"),
    ],
)
def test_bad_options_are_usage_errors(run_conformance, options, message):
    run = run_conformance(*options)
    assert run.status == pytest.ExitCode.USAGE_ERROR
    assert message in run.output
    assert TOKEN not in run.output
