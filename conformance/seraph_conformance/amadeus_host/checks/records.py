"""What a Host keeps: logs, the record of what is installed, and what is left after uninstalling."""

import re
import secrets

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.calls import RefusedCall
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import setting
from seraph_conformance.amadeus_host.probe.probe import Probe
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
    error = utterance.outcome().error
    assert error is not None, "The Runner answered with an error, but the utterance counts as spoken."
    shown = {"the utterance's error": error}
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
    run = host.activate(probe)
    remarks = [f"The probe wrote line {number} to stderr." for number in range(1, 5)]

    def missing(remarks: list[str]) -> list[str]:
        log = host.call(host.adapter.logs, probe.id)
        return [remark for remark in remarks if remark not in log]

    for remark in remarks[:-1]:
        run.write_stderr(remark)
        run.catch_up()
    run.write_stderr(remarks[-1])
    host.expect(lambda: not missing(remarks[-1:]), "a line from stderr to reach the log")
    assert not missing(remarks), "The log keeps only the latest lines from stderr."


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


def _kinds_of_line(host: HostDriver, probe: Probe) -> set[str]:
    """The package's log without its times, counts and ids."""
    lines = host.call(host.adapter.logs, probe.id).splitlines()
    return {re.sub(r"\w*\d\w*", "", line).strip() for line in lines} - {""}


def _try_another_package(host: HostDriver, other: Probe) -> str:
    """Install and enable it. Returns the Host's reason for not running it, if it gives one."""
    try:
        host.call(host.adapter.install, other.package.wheel(), None)
        host.enable(other)
        host.apply()
        host.expect(lambda: other.runs or host.state(other) != "activating", "the Host to start or block a package")
        status = host.status(other)
    except RefusedCall as refused:
        return refused.reason
    return status.reason if status else ""


@records.must(
    "HOST-45",
    "A damaged record is reported and kept, and nothing is activated. It is never read as empty.",
    basis="core §4.1",
    needs=[needs.RECORD],
)
def test_damaged_record(host: HostDriver) -> None:
    probe = host.probe()
    host.activate(probe)
    host.restart()
    host.serving(probe, 2)
    host.restart()  # By now the log has all that a sound stop and start put there.
    host.serving(probe, 3)
    usual_lines = _kinds_of_line(host, probe)
    files = [file for file in host.call(host.adapter.record_files) if file.is_file()]
    if not files or not all(file.resolve().is_relative_to(host.workspace) for file in files):
        raise HarnessError(f"record_files() must name files inside the workspace {host.workspace}, not {files}.")
    host.stop()
    damage = b'{"damaged": "' + secrets.token_hex(12).encode()
    for file in files:
        file.write_bytes(damage)
    other = host.probe(name="b")
    # The report may be a refusal, a package's status or a line in the log.
    try:
        host.start()
        status = host.status(probe)
        reports = [status.reason if status else "", *(_kinds_of_line(host, probe) - usual_lines)]
    except RefusedCall as refused:
        reports = [refused.reason]
    if host.running:
        reports.append(_try_another_package(host, other))
    host.assert_no_runner(other, "The damaged record was read as empty: a new package was installed and started.")
    host.assert_no_runner(probe, "A Runner was started though the record is damaged.", besides=3)
    assert "".join(reports).strip(), "The Host does not report that its record is damaged."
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
    bystander = host.probe(name="ab", config=WITH_SECRET)  # Its id begins with the other's.
    host.set_up(bystander, key="the-key")
    run = host.activate(probe, key=secret)
    host.assert_files_are_visible(probe)
    note, others_note = (each.path("data") / "note.txt" for each in (run, host.serving(bystander)))
    for file in (note, others_note):
        file.write_text("The user's own data.")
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
    assert host.status(bystander), "Uninstalling one package took another off the list."
    assert others_note.exists(), "Uninstalling one package deleted another's data."
    # A secret may be stored where no search finds it, so see that the package has to be given it again.
    again = host.probe(config=WITH_SECRET)
    host.install(again)
    with host.held_back(again, "needs_config", "the package, installed again, should have lacked its secret"):
        host.configure(again, key="another-key")
    host.serving(again)
    host.stop()
    number = len(bystander.runs) + 1
    host.start()
    kept = host.serving(bystander, number).setup.get("secrets")
    assert kept == {"key": "the-key"}, "Uninstalling one package deleted another's secret."
