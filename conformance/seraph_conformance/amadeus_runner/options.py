"""The suite's command-line options. This module loads in every run that names the plugin, so it stays light."""

import pytest

from seraph_conformance.core import Need

PREFIX = "--amadeus-runner"

ENDPOINT = Need("a configurable endpoint", f"pass {PREFIX}-endpoint=KEY")
SECRET_ADVICE = f"give them with {PREFIX}-secret"  # any word after this option would be masked as its value
FAILING = Need("credentials that the service rejects", f"pass {PREFIX}-failing=KEY=VALUE")


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("amadeus-runner", "Amadeus Runner conformance")

    def add(suffix: str, metavar: str, text: str, repeats: bool = False) -> None:
        if repeats:
            group.addoption(PREFIX + suffix, metavar=metavar, action="append", help=f"{text} May be repeated.")
        else:
            group.addoption(PREFIX + suffix, metavar=metavar, help=text)

    add("", "PACKAGE", "Test the Runner of this folder, source project or wheel. This runs the package's code.")
    add("-command", "COMMAND", "Start the Runner with this command, in any language, instead of a Host's own.")
    add("-python", "PYTHON", "The interpreter that has the package's dependencies. Default: the one running pytest.")
    add("-sdk", "PATH", "Run on this Amadeus SDK (a folder or wheel), or on `reference`, the kit's own Runner.")
    add("-config", "KEY=VALUE", "A config value.", repeats=True)
    add("-secret", "KEY=VALUE", "A secret value.", repeats=True)
    add("-secret-env", "KEY=VARIABLE", "A secret value, taken from an environment variable.", repeats=True)
    add("-data", "FOLDER", "Start each Runner on a copy of this data folder, such as one with memories in it.")
    add("-changed", "KEY=VALUE", "A live setting's other value, which changes the output (RPC-30).", repeats=True)
    add("-failing", "KEY=VALUE", "A setting that makes work fail, such as a revoked key (TTS-20).", repeats=True)
    add("-endpoint", "KEY", "The setting that holds the service's URL, to point at a stalled server (TTS-19).")
    add("-speech", "FILE", "A WAV file with words in it, which a recogniser must turn into text (ASR-01).")
    add("-timeout", "SECONDS", "How long to wait for work where the protocol sets no limit. Default: 30.")
    add("-time-scale", "FACTOR", "Multiply every time limit, the protocol's own included. Default: 1.")
    group.addoption(f"{PREFIX}-long", action="store_true", help="Make the long calls to a remote backend too.")


def is_met(config: pytest.Config, need: Need) -> bool:
    return bool(config.getoption({ENDPOINT: f"{PREFIX}-endpoint", FAILING: f"{PREFIX}-failing"}[need]))
