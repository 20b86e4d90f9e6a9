"""The manual says what the product does: its code blocks are run, and its links are followed."""

import os
import pkgutil
import re

import pytest

from tests.manual import ROOT, SLOW, Reader, blocks

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "vectors/README.md", *sorted(ROOT.glob("docs/**/*.md"))]

posix_only = pytest.mark.skipif(os.name != "posix", reason="the manual's commands are written for a POSIX shell")


def text_of(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def follow(markdown, scratch):
    reader = Reader(scratch)
    for block in blocks(markdown):
        if block.runs:
            reader.follow(block)


def pages_to_follow():
    for page in PAGES:
        if any(block.runs for block in blocks(text_of(page))):
            yield pytest.param(page, id=name_of(page), marks=[pytest.mark.slow] if SLOW.search(text_of(page)) else [])


@posix_only
@pytest.mark.parametrize("page", list(pages_to_follow()))
def test_the_page_can_be_followed(page, tmp_path):
    follow(text_of(page), tmp_path)


@pytest.mark.parametrize("name", ["docs/tutorial.md", "docs/tutorial-amadeus.md"])
def test_every_block_of_a_tutorial_is_run(name):
    assert ROOT / name in [each.values[0] for each in pages_to_follow()]
    assert [block.line for block in blocks(text_of(ROOT / name)) if not block.runs] == []


def test_python_compiles_even_where_it_is_not_run():
    for page in PAGES:
        for block in blocks(text_of(page)):
            if block.language == "python":
                compile(block.text, f"{name_of(page)}, block at line {block.line}", "exec")


@posix_only
def test_a_page_writes_files_and_stays_in_its_folder(tmp_path):
    page = """
1. A block in a list counts too.

   ```sh
   mkdir "my notes" && cd "my notes"
   ```

```yaml title="a/b.yaml"
key: value
```

<!-- not run: it fails -->
```sh
false
```

```console
$ cd a
$ cat b.yaml; false
key: value
```

```python
open("made", "w").close()
```
"""
    follow(page, tmp_path)
    assert sorted(file.name for file in (tmp_path / "seraph-kit/my notes/a").iterdir()) == ["b.yaml", "made"]


@posix_only
@pytest.mark.parametrize(
    "page",
    [
        "```sh\nfalse\ntrue\n```",
        "```console\n$ echo one; echo two\none\n```",
        "```python\nimport absent\n```",
        "```python\ndef test_never_called(): ...\n```",
        '```text title="../../outside"\n```',
        "<!-- not run: -->\n```sh\nfalse\n```",
        "<!-- not run: only the next block -->\n```sh\n```\n```sh\nfalse\n```",
    ],
)
def test_a_wrong_page_fails(page, tmp_path, monkeypatch):
    monkeypatch.setattr("tests.manual.ROOT", ROOT / "scripts")  # Less to copy.
    with pytest.raises(AssertionError, match=r"line \d"):
        follow(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    def anchors(target):
        headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    prose = re.sub(r"^(`{3,}).*?^\1$|`[^`\n]*`", "", text_of(page), flags=re.MULTILINE | re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    pages = [name_of(page) for page in ROOT.glob("docs/*.md")]
    assert [page for page in pages if f"]({page})" not in text_of(ROOT / "README.md")] == []


API_PAGE = ROOT / "docs/python-api.md"
PUBLIC_MODULES = {
    "seraph_validator": API_PAGE,
    "seraph_schema": API_PAGE,
    "seraph_conformance.core": API_PAGE,
    "seraph_conformance.amadeus_host": API_PAGE,
    "seraph_conformance.amadeus_host.reference": API_PAGE,
    "seraph_conformance.amadeus_mcp.driver": API_PAGE,
    "seraph_conformance.amadeus_runner.driver": API_PAGE,
    "seraph_conformance.amadeus_runner.reference": ROOT / "docs/amadeus-handlers.md",
    "seraph_conformance.seraph_host.reference": API_PAGE,
}


@pytest.mark.parametrize(("module", "page"), PUBLIC_MODULES.items(), ids=PUBLIC_MODULES)
def test_every_public_name_is_described(module, page):
    described = re.findall(r"`(?:\w+\.)*(\w+)[`(]", text_of(page))
    assert [name for name in pkgutil.resolve_name(module).__all__ if name not in described] == []


def test_every_fixture_is_described(pytester):
    listing = pytester.runpytest("-p", "seraph_conformance", "--fixtures").stdout.str()
    fixtures = re.findall(r"^(\w+) .*-- \S*seraph_conformance", listing, re.MULTILINE)
    assert "seraph_host" in fixtures
    assert [name for name in fixtures if f"`{name}`" not in text_of(API_PAGE)] == []


def test_every_import_path_imports():
    paths = re.findall(r"`(seraph_(?:conformance|validator|schema)\.[\w.]+)`", text_of(API_PAGE))
    assert paths
    for path in paths:
        pkgutil.resolve_name(path)
