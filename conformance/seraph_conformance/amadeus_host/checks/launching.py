"""When a Runner is started, and with what."""

import json
import secrets
import sys
from pathlib import Path

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import READ_WORK, setting, tts
from seraph_conformance.amadeus_host.probe.run import ProbeRun
from seraph_conformance.amadeus_protocol.constants import NOTIFY_GRANT, SDK_MODULE
from seraph_conformance.core import Group

launching = Group("launching", needs=[needs.TTS])


def _assert_given(run: ProbeRun, secret: str) -> None:
    is_given = secret in json.dumps(run.setup)
    assert is_given, "The secret did not reach its own Runner, so its absence elsewhere shows nothing."


def _variables_holding(run: ProbeRun, value: str) -> list[str]:
    """Names only: the values of a leaked environment must not reach a report."""
    return [name for name, held in run.launch.env.items() if value in held]


@launching.must(
    "HOST-10",
    "An Activation has one Runner, in the package's own environment. A package without `entry` has none.",
    basis="core §3.5, §6.1",
)
def test_one_runner_in_its_own_environment(host: HostDriver) -> None:
    probes = [host.probe(tts(), tts("second"), name="a"), host.probe(name="b")]
    runs = host.activate_all(*probes)
    host.assert_speaks(probes[0], "on the first backend")
    error = host.begin_speech(probes[0].qualified("second")).outcome().error
    assert error is None, f"Speech failed on the second backend: {error}"
    host.assert_never(lambda: any(len(probe.runs) > 1 for probe in probes), "One Activation has several Runners.")
    prefixes = [Path(run.launch.prefix).resolve() for run in runs]
    assert prefixes[0] != prefixes[1], "Two packages run in the same Python environment."
    assert Path(sys.prefix).resolve() not in prefixes, "A package runs in the Host's own Python environment."
    launch, entry = runs[0].launch, probes[0].package.manifest["runtime"]["entry"]
    assert launch.has_sdk, f"The package's environment lacks {SDK_MODULE}, which the Host launches."
    is_named = any(entry in argument for argument in launch.argv) or f"{SDK_MODULE}.runner" not in launch.argv
    assert is_named, f"The Runner was not told to load the manifest's runtime.entry, {entry}."


@launching.also("HOST-10")
def test_no_runner_without_entry(host: HostDriver) -> None:
    needs.require(host.claims, needs.DECLARATIVE)
    host.activate(host.probe(name="sound"))
    probe = host.probe(host.without_runner())
    probe.add_runner()
    probe.package.use_python(entry=None)
    if not host.features.takes_early_start:
        probe.drop_early_start()
    host.launch(probe)
    host.expect_state(probe, "active")
    host.assert_no_runner(probe, "The Host started a Runner for a package that has no runtime.entry.")


@launching.must(
    "HOST-11",
    "While a required setting has no value, no Runner starts: enabling is refused, or the state is `needs_config`.",
    basis="core §3.7",
)
def test_required_settings_come_first(host: HostDriver) -> None:
    probe = host.probe(config={"place": setting(required=True), "key": setting(required=True, secret=True)})
    host.install(probe)
    host.configure(probe, place="here")
    with host.held_back(probe, "needs_config", "a required setting had no value"):
        host.configure(probe, key="the-key")
    given = host.serving(probe).setup.get("secrets")
    assert given == {"key": "the-key"}, "The first Runner started without the required setting."


@launching.must(
    "HOST-12",
    "No Runner starts until each requested capability is decided. A refusal is a decision.",
    basis="core §4.2, §5.1",
    needs=[needs.GRANTS],
)
def test_decisions_come_first(host: HostDriver) -> None:
    probe = host.probe(requests=[NOTIFY_GRANT, READ_WORK])
    host.install(probe)
    host.call(host.adapter.grant, probe.id, NOTIFY_GRANT)
    with host.held_back(probe, "awaiting_grant", "a capability was undecided"):
        host.call(host.adapter.revoke, probe.id, READ_WORK)
    host.serving(probe)


@launching.must("HOST-13", "A Runner's working directory is `paths.data`.", basis="core §6.1")
def test_working_directory(host: HostDriver) -> None:
    run = host.activate(host.probe())
    actual, data = Path(run.launch.cwd).resolve(), run.path("data").resolve()
    assert actual == data, f"The Runner works in {actual}, but paths.data is {data}."


@launching.must(
    "HOST-14",
    "A Runner gets neither the Host's other environment variables nor another package's secrets.",
    basis="core §6.1",
)
def test_environment_is_an_allowlist(host: HostDriver, monkeypatch: pytest.MonkeyPatch) -> None:
    marker, others_secret = secrets.token_hex(12), secrets.token_hex(12)
    # One harmless name too, since a list of forbidden names is not enough.
    for name in ("SERAPH_PROBE_MARKER", "SERAPH_PROBE_API_KEY", "AMADEUS_PROBE_TOKEN"):
        monkeypatch.setenv(name, marker)
    host.restart()
    config = {"key": setting(secret=True)}
    _assert_given(host.activate(host.probe(name="other", config=config), key=others_secret), others_secret)
    run = host.activate(host.probe(config=config))
    leaked = _variables_holding(run, marker)
    assert not leaked, f"The Runner inherited {', '.join(leaked)} from the Host."
    seen = [*run.launch.argv, *run.launch.env.values(), json.dumps(run.messages)]
    has_leaked = any(others_secret in text for text in seen)
    assert not has_leaked, "The Runner was given another package's secret."


@launching.must(
    "HOST-15",
    "A package's own secrets are in neither its Runner's arguments nor its environment.",
    basis="core §6.1, §9.2",
)
def test_secrets_stay_off_the_command_line(host: HostDriver) -> None:
    secret = secrets.token_hex(12)
    run = host.activate(host.probe(config={"key": setting(secret=True)}), key=secret)
    _assert_given(run, secret)
    assert not any(secret in argument for argument in run.launch.argv), "The secret is in the Runner's arguments."
    leaked = _variables_holding(run, secret)
    assert not leaked, f"The secret is in the Runner's environment variable {', '.join(leaked)}."
