"""What a Host keeps: logs, the record of what is installed, and what is left after uninstalling."""

import secrets

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver, RefusedCall
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import setting
from seraph_conformance.amadeus_host.waiting import expect
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.core import Group, HarnessError

records = Group("records", needs=[needs.TTS])

WITH_SECRET = {"key": setting(secret=True, required=True), "place": setting()}


@records.must(
    "HOST-42",
    "A secret that a Runner puts in stderr, an error or a health detail appears in no log or status.",
    basis="core §6.1, §9.2",
)
def test_leaked_secrets_are_removed(host: HostDriver) -> None:
    secret = secrets.token_hex(12)
    probe = host.probe(config=WITH_SECRET)
    run = host.activate(probe, key=secret)
    run.write_stderr(f"Connecting with the key {secret}.")
    utterance, request = host.begin_held_speech(probe, run)
    leak = f"The key {secret} was rejected."
    run.reject(request, ErrorCode.CONTRIBUTION_ERROR, leak, retryable=False, detail=leak)
    shown = {"the utterance's error": utterance.outcome().error or ""}
    run.report_health(probe.registrations[0], "error", leak)
    run.catch_up()
    shown["the status"] = str(host.status(probe))
    host.restart()  # Whatever was buffered is written by now.
    shown["the log"] = host.call(host.adapter.logs, probe.id)
    leaks = [place for place, text in shown.items() if secret in text]
    assert not leaks, f"The secret appears in {' and in '.join(leaks)}."


@records.must("HOST-43", "A Runner's stderr is kept in the package's log.", basis="core §6.1")
def test_stderr_is_logged(host: HostDriver) -> None:
    probe = host.probe()
    remark = "The probe wrote this to stderr."
    host.activate(probe).write_stderr(remark)
    host.expect(lambda: remark in host.call(host.adapter.logs, probe.id), "a line from stderr to reach the log")


@records.must(
    "HOST-44",
    "What is installed, what is enabled and all settings survive a restart of the Host.",
    basis="core §4.1",
)
def test_state_survives_a_restart(host: HostDriver) -> None:
    enabled, disabled = host.probe(name="a", config=WITH_SECRET), host.probe(name="b")
    host.set_up(disabled)
    host.call(host.adapter.disable, disabled.id)
    before = host.activate(enabled, key="the-key", place="here").setup
    host.restart()
    after = host.serving(enabled, 2).setup
    for part in ("package", "config", "secrets"):
        assert after.get(part) == before.get(part), f"`{part}` changed from {before.get(part)} to {after.get(part)}."
    state = host.state(disabled)
    assert state == "inactive", f"Expected the disabled package to stay inactive, but its state is {state}."


@records.must(
    "HOST-45",
    "A damaged record is reported and kept, and nothing is activated. It is never read as empty.",
    basis="core §4.1",
    needs=[needs.RECORD],
)
def test_damaged_record(host: HostDriver) -> None:
    probe = host.probe()
    host.activate(probe)
    files = [file for file in host.call(host.adapter.record_files) if file.is_file()]
    if not files or not all(file.resolve().is_relative_to(host.workspace) for file in files):
        raise HarnessError(f"record_files() must name files inside the workspace {host.workspace}, not {files}.")
    host.stop()
    damage = b'{"damaged": "' + secrets.token_hex(12).encode()
    for file in files:
        file.write_bytes(damage)
    try:
        host.start()
        status = host.status(probe)
    except RefusedCall as refused:
        reason = refused.reason
    else:
        assert status, "The damaged record was read as empty: the package is no longer listed, and nothing is reported."
        reason = status.reason
    assert reason.strip(), "The Host does not report that its record is damaged."
    if host.running:
        host.refusal(host.adapter.install, host.probe(name="b").package.wheel(), None)
    host.assert_never(lambda: len(probe.runs) > 1, "A Runner was started though the record is damaged.")
    host.stop()
    assert host.files_holding(damage), "The damaged record was overwritten or deleted."


def _expect_deleted(host: HostDriver, what: str, content: str) -> None:
    def files() -> list[str]:
        return host.files_holding(content.encode())

    deleted = f"the package's {what} to be deleted"
    expect(lambda: not files(), deleted, host.claims.patience, lambda: f"Look in {', '.join(files()[:3])}.")


@records.must(
    "HOST-46",
    "Uninstalling stops the Runner and deletes the package's files and secrets. Its data follows the user's choice.",
    basis="core §4.6",
)
@pytest.mark.parametrize("keep_data", [True, False], ids=["keep-data", "delete-data"])
def test_uninstall(host: HostDriver, keep_data: bool) -> None:
    secret = secrets.token_hex(12)
    probe = host.probe(config=WITH_SECRET)
    run = host.activate(probe, key=secret)
    note = run.path("data") / "note.txt"
    note.write_text("The user's own data.")
    host.call(host.adapter.uninstall, probe.id, keep_data)
    host.apply()
    run.expect_end(after=host.limits.drain + host.limits.exit_grace)
    host.expect(lambda: host.status(probe) is None, "the package to leave the list")
    _expect_deleted(host, "files", probe.token)
    _expect_deleted(host, "secret", secret)
    if keep_data:
        assert note.exists(), "The user chose to keep the data, but it is gone."
    else:
        host.expect(lambda: not note.exists(), "the package's data to be deleted, as the user chose")
    again = host.probe(config=WITH_SECRET)
    host.install(again)
    host.refusal(host.adapter.enable, again.id)
    host.apply()
    host.expect(lambda: host.state(again) == "needs_config", "the package, installed again, to ask for its secret")
