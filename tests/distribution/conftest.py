"""Installs the kit as its users do, but offline: dependencies come from wheels repacked from this environment."""

import os
import shutil
import zipfile
from importlib import metadata

import pytest
from packaging.requirements import Requirement

from tests.distribution.runner import Job


def with_dependencies(names):
    found = {}
    pending = list(names)
    while pending:
        distribution = metadata.distribution(pending.pop())
        if found.setdefault(distribution.name, distribution) is distribution:
            needs = map(Requirement, distribution.requires or ())
            pending += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return found


def repack(distribution, folder):
    tag = next(line for line in distribution.read_text("WHEEL").splitlines() if line.startswith("Tag: "))[5:]
    tag = "py3-none-any" if tag.endswith("none-any") else tag
    name = f"{distribution.name.replace('-', '_')}-{distribution.version}-{tag}.whl"
    with zipfile.ZipFile(folder / name, "w", strict_timestamps=False) as wheel:
        for file in distribution.files:
            if file.parts[0] != ".." and file.suffix != ".pyc":
                wheel.write(file.locate(), file.as_posix())


@pytest.fixture(scope="session")
def offline_environment(tmp_path_factory):
    """Environment variables under which pip can install the kit with no index, and git ignores this machine's setup."""
    wheels = tmp_path_factory.mktemp("wheels")
    for name, distribution in with_dependencies(["seraph-kit", "hatchling"]).items():
        if name != "seraph-kit":
            repack(distribution, wheels)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "GIT"))}
    return inherited | {
        "PIP_CONFIG_FILE": os.devnull,
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": wheels.as_uri(),
        "PIP_DISABLE_PIP_VERSION_CHECK": "1",
        "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    }


@pytest.fixture(scope="session")
def job(tmp_path_factory, pytestconfig, offline_environment):
    if not shutil.which("bash"):
        pytest.skip("bash is not on PATH")
    return Job(pytestconfig.rootpath, tmp_path_factory.mktemp("runner"), offline_environment)
