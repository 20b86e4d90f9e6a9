"""The README as PyPI shows it, where a relative link would be dead."""

import re

import pytest
import yaml
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from markdown_it import MarkdownIt

from hatch_build import description

REPOSITORY, COMMIT = "https://github.example/acme/kit", "0123abc"
README = "[A `page`](docs/a.md#part), ![A picture](docs/a.png), [here](#part) and [there](https://example.com/a)."


def addresses(markdown):
    return re.findall(r'(?:href|src)="([^"]*)"', MarkdownIt().enable("table").render(markdown))


def built_description(root):
    return ProjectMetadata(str(root), PluginManager()).core.readme


def test_links_lead_to_pages_and_images_to_their_bytes():
    assert addresses(description(README, REPOSITORY, COMMIT)) == [
        f"{REPOSITORY}/blob/{COMMIT}/docs/a.md#part",
        f"{REPOSITORY}/raw/{COMMIT}/docs/a.png",
        "#part",
        "https://example.com/a",
    ]


def test_without_a_repository_their_text_is_left():
    assert description(README, "", "HEAD") == "A `page`, A picture, [here](#part) and [there](https://example.com/a)."


def test_the_release_workflow_makes_every_link_of_the_readme_absolute(pytestconfig, monkeypatch):
    root = pytestconfig.rootpath
    steps = yaml.safe_load((root / ".github/workflows/release.yml").read_bytes())["jobs"]["build"]["steps"]
    github = {"server_url": "https://github.example", "repository": "acme/kit", "sha": COMMIT}
    for name, value in next(step["env"] for step in steps if step.get("run") == "python -m build").items():
        monkeypatch.setenv(name, re.sub(r"\$\{\{ github\.(\w+) }}", lambda found: github[found[1]], value))
    built = [re.sub(f"^{REPOSITORY}/(blob|raw)/{COMMIT}/", "/", each) for each in addresses(built_description(root))]
    assert "/docs/glossary.md" in built
    assert built == [f"/{each}" for each in addresses((root / "README.md").read_text("utf-8"))]


@pytest.mark.parametrize("environment", [{}, {"GITHUB_REPOSITORY": "somebody/else", "GITHUB_SHA": COMMIT}])
def test_a_build_elsewhere_has_no_dead_link(environment, pytestconfig, monkeypatch):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    built = built_description(pytestconfig.rootpath)
    assert "The glossary defines the terms" in built
    assert addresses(built) == []
