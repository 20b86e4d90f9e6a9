"""The golden packages, and the ones that Seraph ships."""

import pytest

from seraph_validator import validate
from seraph_validator.cli import main
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from tests.validator.seraph.packages import REPOSITORY, load_package

SOUND = sorted(path.parent for path in REPOSITORY.glob("examples/seraph/*/manifest.yaml"))
BROKEN = sorted(path.parent for path in REPOSITORY.glob("examples/broken/seraph/*/manifest.yaml"))


@pytest.fixture
def run(monkeypatch, capsys):
    monkeypatch.chdir(REPOSITORY)

    def run(path, *options):
        status = main(["validate", "--no-config", path.relative_to(REPOSITORY).as_posix(), *options])
        return status, capsys.readouterr().out

    return run


def test_the_examples_show_every_type():
    assert {each.type for folder in SOUND for each in load_package(folder).contributions} == set(DEFAULT_RELEASE.types)


@pytest.mark.parametrize("profile", ["runtime", "reference"])
@pytest.mark.parametrize("folder", SOUND, ids=lambda folder: folder.name)
def test_each_example_passes_strictly(run, folder, profile):
    assert run(folder, "--strict", "--profile", profile)[0] == 0


def test_the_examples_pass_strictly_as_one_tree(run, file_regression):
    status, output = run(REPOSITORY / "examples/seraph", "--strict")
    assert status == 0
    file_regression.check(output, basename="sound", encoding="utf-8")


@pytest.mark.parametrize("folder", BROKEN, ids=lambda folder: folder.name)
def test_the_whole_output_for_a_broken_example(run, file_regression, folder):
    status, output = run(folder)
    assert status == 1
    file_regression.check(output, basename=folder.name, encoding="utf-8")


def test_the_broken_examples_in_seraphs_own_shape(run, file_regression):
    status, output = run(REPOSITORY / "examples/broken/seraph", "--profile", "reference", "--format", "seraph")
    assert status == 1
    file_regression.check(output, basename="reference", extension=".json", encoding="utf-8")


def test_all_that_is_wrong_with_seraphs_own_packages(shared):
    root = shared / "corpus/seraph/real"
    found = [f for f in validate(root).findings if f.severity != "note"]
    assert [(f.file.removeprefix(f"{root.as_posix()}/"), f.line, f.severity, f.rule) for f in found] == [
        ("core-channel-adapters/channels/websocket.yaml", 2, "error", "undeclared-network"),
        ("hermes-github-mcp/mcp/github.json", 2, "warning", "bundled-name"),
        ("openclaw-webhook-gateway/automation/webhook-ingress.yaml", 11, "error", "undeclared-boundary"),
    ]


def test_the_bundled_names_are_those_of_seraphs_core_packages(shared):
    packages = map(load_package, shared.glob("corpus/seraph/real/core-*"))
    actual = {(each.manifest.id, item.type, item.name) for each in packages for item in each.contributions}
    listed = {
        (owner, key, name)
        for owner, types in DEFAULT_RELEASE.core_packages.items()
        for key in types
        for name in types[key]
    }
    assert listed == actual
