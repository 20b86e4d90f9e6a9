import subprocess
import sys
from importlib import import_module

import pytest


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("host", "amadeus_host"),
        ("host.process", "amadeus_host.process"),
        ("host.reference.adapter", "amadeus_host.reference.adapter"),
        ("runner.driver", "amadeus_runner.driver"),
        ("runner.reference", "amadeus_runner.reference"),
        ("seraph.reference.serve", "seraph_host.reference.serve"),
    ],
)
def test_an_old_path_gives_the_same_module(old, new):
    module = import_module(f"seraph_conformance.{old}")
    assert module is import_module(f"seraph_conformance.{new}")
    assert module.__name__ == module.__spec__.name == f"seraph_conformance.{new}"


@pytest.mark.parametrize("name", ["seraph_conformance.host.absent", "seraph_conformance.hosts"])
def test_a_path_that_never_existed_is_not_found(name):
    with pytest.raises(ModuleNotFoundError, match=name):
        import_module(name)


def test_old_paths_load_lazily_and_once_in_a_pytest_run_that_starts_later(tmp_path):
    program = """
import sys, pytest, seraph_conformance.host
assert "seraph_conformance.amadeus_host.reference" not in sys.modules
adapter = "--amadeus-host=seraph_conformance.host.reference.adapter:ReferenceAdapter"
assert pytest.main(["-p", "seraph_conformance", adapter, "--collect-only"]) == 0
old, new = (sys.modules[f"seraph_conformance.{name}.reference.adapter"] for name in ("host", "amadeus_host"))
assert old is new
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
