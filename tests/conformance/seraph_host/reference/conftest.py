import pytest

from seraph_conformance.seraph_host.sample_packages import PackageBuilder
from tests.conformance.seraph_host.reference.operator import operating


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def packages(tmp_path):
    root = tmp_path / "packages"
    return PackageBuilder(root, str(root), "kit")


@pytest.fixture
def operator(workspace):
    with operating(workspace) as client:
        yield client
