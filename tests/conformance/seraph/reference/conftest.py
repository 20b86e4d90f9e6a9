import pytest

from seraph_conformance.seraph.packages import PackageBuilder
from seraph_conformance.seraph.reference import create_app
from seraph_conformance.seraph.reference.serve import running
from tests.conformance.seraph.reference.operator import Operator


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def packages(tmp_path):
    root = tmp_path / "packages"
    return PackageBuilder(root, str(root), "kit")


@pytest.fixture
def operator(workspace):
    with (
        running(create_app(workspace)) as url,
        Operator(base_url=url, timeout=60, verify=False, trust_env=False) as client,
    ):
        yield client
