"""What people are shown: complete, without secrets, and with a target's text kept as text."""

import json
import shutil
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt

from seraph_conformance.core import Exchange, conceal
from seraph_conformance.core.evidence import evidence_of, presentable
from seraph_conformance.core.failure import shown_exchanges
from tests.conformance.core.toy.fixtures import MARKUP, SECRET

FILES = ("report.html", "report.md", "report.json")


def outputs(run_toy, folder, faults):
    options = [f"--conformance-report={folder / 'new' / name}" for name in FILES]
    run = run_toy(faults, *options, f"--junitxml={folder / 'new/junit.xml'}", "-o", "junit_logging=all", "-ra")
    return {"terminal": run.output} | {path.name: path.read_text("utf-8") for path in (folder / "new").iterdir()}


@pytest.fixture(scope="module")
def hostile(run_toy, tmp_path_factory):
    return outputs(run_toy, tmp_path_factory.mktemp("hostile"), "hostile,should")


@pytest.fixture
def config():
    return SimpleNamespace(stash=pytest.Stash())


def test_a_failure_shows_all_that_is_needed_to_mend_it(run_toy):
    output = run_toy("must").output
    assert "APPR-01 (MUST) A risky install pauses.\nBasis: The manual\n\nFound:\n  | Expected a pause, but" in output
    assert (
        'the package was installed.\n\nExchanges:\n  * POST /install  [0.250 s]\n    > {"token": "***"}\n    < </pre>'
        in output
    )
    assert "To run it again, add: -k APPR-01\n" in output
    assert (
        "              passed  failed  known-failure  skipped  untestable  error  verdict\n"
        "  approvals        2       1              .        1           1      .  not conformant\n"
        "  validation       1       .              .        .           .      .  conformant\n"
    ) in output


def test_no_part_of_a_secret_is_shown_anywhere(run_toy, tmp_path):
    texts = outputs(run_toy, tmp_path, "leak")
    assert len(texts) == 5
    for name, text in texts.items():
        assert "***" in text, name
        assert [part for part in ("word/", "0123456789", SECRET[-6:]) if part in text] == [], name


def test_control_characters_and_runner_commands_are_inert(hostile):
    for name, text in hostile.items():
        assert [part for part in ("\x1b", "\u202e", "\x00") if part in text] == [], name
    assert "##[" not in hostile["terminal"]
    assert [line for line in hostile["terminal"].splitlines() if line.lstrip().startswith("::")] == []
    assert "forged" in hostile["terminal"]


def test_markup_stays_text_in_markdown(hostile):
    html = MarkdownIt("commonmark").enable("table").render(hostile["report.md"])
    assert [tag for tag in ("<script", "<img", "<a ") if tag in html] == []
    assert "<td>&lt;/pre&gt;&lt;script&gt;window.injected = 1&lt;/script&gt;" in html
    assert "| ``` [a](b)" in html.partition("<td>&lt;/pre")[2].partition("</td>")[0]


def test_shortening_never_leaves_half_a_secret(config):
    conceal(config, "abcdefghij")
    assert presentable(config, "x" * 25 + "abcdefghij" + "y" * 99, 40).startswith("x" * 25 + "***yy [... 87 characters")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("http://user:pw@127.0.0.1/a@b", "http://***@127.0.0.1/a@b"),
        ("?key=a%2Fb%20%C3%A9", "?key=***"),
        (json.dumps(["a/b é"]), '["***"]'),
        ({"body": json.dumps({"key": "a/b é"})}, '{"body": "{\\"key\\": \\"***\\"}"}'),
        ("Bearer never-declared-1", "Bearer ****************"),
        ({"approval_id": "1a2b" * 8, "key": "3c4d" * 8}, f'{{"approval_id": "{"1a2b" * 8}", "key": "{"*" * 32}"}}'),
        (b"a\xffb\r\n", "a\\xffb\n"),
        ({(1, 2): 3}, "(a dict that cannot be shown as JSON)"),
    ],
)
def test_values_as_shown(config, value, shown):
    conceal(config, "a/b é")
    assert presentable(config, value) == shown


def test_a_flood_of_exchanges_keeps_both_ends(config):
    item = SimpleNamespace(config=config, stash=pytest.Stash())
    evidence_of(item).add_source(lambda: (Exchange(str(number)) for number in range(1000)))
    titles = [exchange.title for exchange in shown_exchanges(item)]
    assert titles[9:12] + titles[-1:] == ["9", "[... 940 exchanges left out ...]", "950", "999"]


@pytest.fixture
def page(hostile, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("there is no chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    (tmp_path / "report.html").write_text(hostile["report.html"], "utf-8")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        yield page


def test_in_a_browser_markup_stays_text_and_the_filters_work(page):
    def visible():
        return page.locator(".requirement:visible .id").all_inner_texts()

    page.locator(".chip.passed").click()
    assert visible() == ["APPR-03", "VAL-01"]
    page.get_by_label("Search").fill("voids")
    assert visible() == ["APPR-03"]
    page.get_by_label("Level").select_option("SHOULD")
    assert visible() == []
    assert page.locator("#nothing").is_visible()

    page.get_by_label("APPR-01, failed").click()
    assert len(visible()) == 6
    received = page.locator("#APPR-01 .message pre").last
    assert not received.is_visible()
    page.locator("#APPR-01 .exchanges summary").click()
    assert received.inner_text().startswith(MARKUP)
    assert page.evaluate("[window.injected ?? null, document.images.length, document.scripts.length]") == [None, 0, 1]
    assert page.locator("[src], link, a:not([href^='#'])").count() == 0
