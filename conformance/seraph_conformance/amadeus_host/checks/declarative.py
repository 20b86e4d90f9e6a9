"""Contributions that need no Runner: MCP servers and themes."""

import secrets
from pathlib import Path

import pytest

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import READABLE_TOKENS, mcp_server, setting, theme
from seraph_conformance.amadeus_host.probe.package import grey_png
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.core import Group
from seraph_validator.dialects.amadeus.hosting import MANIFEST

declarative = Group("declarative")


@declarative.must(
    "HOST-62",
    "An MCP server's templates are expanded once, and its secrets reach only `env` and the bearer token.",
    basis="core §3.6.2",
    needs=[needs.MCP],
)
def test_templates(host: HostDriver) -> None:
    values = ["${config.size}", "${config.loud}", "[${config.unset}]", "${config.place}", "$HOME"]
    local = mcp_server(
        "local",
        transport="stdio",
        command="${python}",
        args=["${package}/tool.py", "${data}", *values],
        env={"PROBE_KEY": "key=${config.key}"},
    )
    remote = mcp_server("remote", transport="http", url="${config.address}/v1", bearer_token="${config.key}")
    config = {
        "size": setting(type="number", default=1.5),
        "loud": setting(type="boolean", default=True),
        "address": setting(type="url", required=True),
        "key": setting(secret=True, required=True),
        **dict.fromkeys(["unset", "place"], setting()),
    }
    probe = host.probe(local, remote, config=config)
    probe.package.use_python()
    probe.package.files["tool.py"] = b""
    secret, address = secrets.token_hex(12), host.unserved_url()
    host.launch(probe, key=secret, address=address, place="${config.key}")
    host.expect_state(probe, "active")
    stdio, http = (host.call(host.adapter.mcp_server, probe.qualified(name)) for name in ("local", "remote"))
    assert not any(secret in text for text in (stdio.command, *stdio.args, http.url)), (
        "The secret is in an argument or URL."
    )
    expected = ["1.5", "true", "[]", "${config.key}", "$HOME"]
    assert list(stdio.args[2:]) == expected, f"Expected {values} to become {expected}, not {stdio.args[2:]}."
    assert Path(stdio.command).is_file(), f"${{python}} became {stdio.command!r}, which is not a file."
    script, data = map(Path, stdio.args[:2])
    assert script.with_name(MANIFEST).is_file(), f"${{package}} became {script.parent}, which has no manifest."
    assert data.is_absolute(), f"${{data}} became {data}, which is not an absolute path."
    assert data != script.parent, "${data} became the package's own folder."
    assert stdio.env.get("PROBE_KEY") == f"key={secret}", "The secret did not reach the server's env."
    assert (http.url, http.bearer_token) == (f"{address}/v1", secret), "The URL or the bearer token is not expanded."


UNFIT = {
    "pale-text": lambda: theme(READABLE_TOKENS | {"--text": "#BBBBBB"}),
    "translucent-surface": lambda: theme(READABLE_TOKENS | {"--surface": "#FFFFFF80"}),
    "oversized-image": lambda: theme(background=grey_png(4097, 1)),
    "undecodable-image": lambda: theme(background=grey_png(8, 8)[:40]),
}


def _apply_sound_theme(host: HostDriver, name: str) -> Probe:
    probe = host.probe(theme(background=grey_png(8, 8)), name=name)
    host.launch(probe)
    host.expect_state(probe, "active")
    look = probe.qualified("look")
    host.call(host.adapter.select_theme, look)
    assert host.call(host.adapter.current_theme).applied == look, "A sound theme was not applied."
    return probe


@declarative.must(
    "HOST-63",
    "A theme with too little contrast or an unfit image is not applied. "
    "A theme that is lost gives way to a base palette, and the Host says why.",
    basis="theme contract",
    needs=[needs.THEMES],
)
@pytest.mark.parametrize("defect", UNFIT)
def test_unfit_theme_is_not_applied(host: HostDriver, defect: str) -> None:
    _apply_sound_theme(host, "sound")
    probe = host.probe(UNFIT[defect]())
    if host.refusal(host.adapter.install, probe.package.wheel(), None) is None:
        host.refusal(host.adapter.enable, probe.id)
        host.apply()
        host.expect(lambda: host.state(probe) != "activating", "the Host to judge the theme")
        host.refusal(host.adapter.select_theme, probe.qualified("look"))
    assert host.call(host.adapter.current_theme).applied != probe.qualified("look"), "The unfit theme was applied."


@declarative.also("HOST-63")
def test_lost_theme_falls_back(host: HostDriver) -> None:
    probe = _apply_sound_theme(host, "a")
    host.call(host.adapter.disable, probe.id)
    host.apply()
    shown = host.call(host.adapter.current_theme)
    assert shown.applied is None, "The theme of a disabled package is still applied."
    assert shown.reason.strip(), "The Host fell back on a base palette without saying why."
