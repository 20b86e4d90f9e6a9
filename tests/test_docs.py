"""The manual says what the product does: its terminal sessions are run, and its links are followed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "vectors/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def text_of(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def sessions(page):
    """Each `$ command` of the page's console blocks, with the output shown under it."""
    for block in re.findall(r"^```console\n(.*?)^```$", text_of(page), re.MULTILINE | re.DOTALL):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, shown = re.split(r"(?<!\\)\n", step, maxsplit=1)
            yield command, shown


def matches(shown, output):
    """A line of three dots stands for any lines."""
    lines = [
        "(?:.*\n)*?" if line.strip() == "..." else re.escape(line.rstrip()) + " *\n" for line in shown.splitlines()
    ]
    return re.fullmatch("".join(lines), output)


@pytest.mark.skipif(os.name != "posix", reason="the sessions are written for a POSIX shell")
@pytest.mark.parametrize("page", [page for page in PAGES if any(sessions(page))], ids=name_of)
def test_commands_print_what_the_page_shows(page, tmp_path):
    clone = tmp_path / "seraph-kit"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "*.obtained.*"))
    environment = {key: value for key, value in os.environ.items() if not key.startswith(("PYTEST_", "GITHUB_"))}
    environment |= {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "NO_COLOR": "1"}
    for command, shown in sessions(page):
        run = subprocess.run(
            command, shell=True, cwd=clone, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert matches(shown, run.stdout), f"$ {command}\n{run.stdout}"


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
