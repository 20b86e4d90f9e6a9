from types import SimpleNamespace

import pytest

from seraph_validator.cli import main


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """An empty repository as the working directory."""
    root = tmp_path / "repository"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)
    monkeypatch.delenv("GITHUB_WORKSPACE", raising=False)
    return root


@pytest.fixture
def validate_command(capsys):
    def run(*arguments):
        status = main(["validate", *map(str, arguments)])
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    return run
