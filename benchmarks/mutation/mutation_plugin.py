"""Loaded into each pytest run: selects the tests in `selected.json`, and logs when each starts and which fail."""

import json
import time
from pathlib import Path

import pytest

_LOG = Path("tests.jsonl").resolve()


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    selected = json.loads((config.invocation_params.dir / "selected.json").read_text())
    if selected is not None:
        items[:] = [item for item in items if item.nodeid in selected]


def pytest_runtest_logstart(nodeid):
    _log("started", nodeid)


def pytest_runtest_logreport(report):
    if report.failed:
        _log("failed", report.nodeid)


def _log(event, nodeid):
    with _LOG.open("a") as file:
        print(json.dumps([event, time.time(), nodeid]), file=file)
