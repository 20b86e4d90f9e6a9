"""The limits of a package as a whole. benchmarks/limits.py times the inputs that are too large for a test."""

import hashlib
import os
import sys

import pytest

from benchmarks import inputs
from benchmarks.inputs import CASE, READ, SIGNED, doubling, flow, listed, numbered, skills
from seraph_validator import settings, validate
from seraph_validator.commands.inspect import inspect_one
from seraph_validator.commands.test import run_cases
from seraph_validator.core import limits
from seraph_validator.core.credentials import masking
from seraph_validator.core.files import Folder
from seraph_validator.core.files.gitignore import ignored_folders
from seraph_validator.core.files.writing import scratch_folder
from seraph_validator.dialects.description import digest_of
from seraph_validator.options import Options, UsageError
from tests.validator.amadeus import builders
from tests.validator.packages import SKILL, rules_of, seraph_package

PAST = {
    "bytes of text": lambda root: skills(root, 3, body="a" * 5 * limits.MIB),
    "characters of YAML and JSON": lambda root: skills(root, 3, f"a: {'a' * 2 * limits.MIB}\n"),
    "lines": lambda root: skills(root, 3, body="\r" * 200_000),
    "150,000 keys and values": lambda root: skills(root, 9, f"a: &a [{'a,' * 200}]\nb: [{'*a,' * 200}]\n"),
    "characters of YAML with anchors": lambda root: skills(root, 3, f"a: &a {'a' * 5000}\nb: [{'*a,' * 100}]\n"),
    "filled into templates": lambda root: flow(root, doubling(40)),
    "unknown keys": lambda root: skills(root, 3, numbered("kN: 1\n", 2000)),
    "such as `suspicious-text`": lambda root: skills(root, 1, body="act as system\n" * (limits.FINDINGS + 1)),
    "ignore comments": lambda root: skills(root, 1, f"a: 1 # seraph-kit: ignore[{'a,' * 1001}]\n"),
    "40 levels": lambda root: inputs.nested(builders.folder(root), limits.FOLDER_DEPTH + 1),
    "nested deeper": lambda root: inputs.nested(seraph_package(root) / "skills", limits.FOLDER_DEPTH),
    "32 parts": lambda root: inputs.project(root, {}, "[tool.a]\nb = {" + "a . 'b'.\"#\"." * 11 + "a = 1}\n"),
    "the file has more than": lambda root: inputs.project(root, {}, f"[tool.a]\nb = [{'1,' * limits.VALUES}]\n"),
}


@pytest.mark.parametrize("words", PAST)
def test_a_limit_gives_one_error_and_the_next_package_is_judged(tmp_path, words):
    PAST[words](tmp_path / "a")
    seraph_package(tmp_path / "b", {"manifest.yaml": "id: a.b\n", "skills/notes.md": SKILL.replace("notes", "b")})
    report = validate(tmp_path)
    assert {package.path[-1]: package.ok for package in report.packages} == {"a": False, "b": True}
    assert rules_of(report) == ["limit-exceeded"]
    assert words in next(report.findings).message


def test_folders_up_to_the_limit_pass(tmp_path):
    inputs.nested(seraph_package(tmp_path), limits.FOLDER_DEPTH)
    assert validate(tmp_path).ok


def test_a_file_is_hashed_in_pieces(tmp_path):
    content = bytes(range(251)) * 10_000
    (tmp_path / "a").write_bytes(content)
    files = Folder(str(tmp_path))
    assert max(map(len, files.pieces("a"))) == limits.MIB
    assert digest_of(files, ["a"]) == hashlib.sha256(b"a\0" + content).hexdigest()


def test_a_skill_may_hold_an_asset_larger_than_any_text(tmp_path):
    inputs.sparse(builders.folder(tmp_path) / "skills/notes/model.bin", limits.FILE_BYTES + 1)
    assert inspect_one(str(tmp_path), Options()).verdict.ok


@pytest.mark.skipif(os.name == "nt", reason="needs a sparse file")
def test_a_package_too_large_for_a_digest_is_still_valid(tmp_path):
    inputs.sparse(seraph_package(tmp_path, {"manifest.yaml": SIGNED}) / "model.bin", limits.HASHED_BYTES)
    report = validate(tmp_path)
    assert (report.ok, rules_of(report)) == (True, ["not-checked"])
    with pytest.raises(UsageError, match="the limit for a digest is 2 GiB"):
        inspect_one(str(tmp_path), Options())


def test_saved_cases_end_at_their_limit_with_one_failure(tmp_path):
    flow(tmp_path, listed(READ, 1) + f"more: {'a' * limits.MIB}\n", listed(CASE, 20))
    [failure] = run_cases([str(tmp_path)], Options()).failed
    assert "the runs of its saved cases" in failure.reason


def test_a_pattern_that_backtracks_leaves_the_wheel_unpredicted(tmp_path):
    inputs.project(tmp_path, {".gitignore": "*a" * 12 + "*b\n", f"src/notes/{'a' * 60}/b": ""})
    [note] = validate(tmp_path).findings
    assert (note.rule, "too many files and patterns" in note.message) == ("not-checked", True)


def test_a_pattern_with_a_backward_range_is_malformed(tmp_path):
    inputs.project(tmp_path, {".gitignore": "[z-a]\n"})
    [note] = validate(tmp_path).findings
    assert "a pattern of files is malformed" in note.message
    (tmp_path / "seraph-kit.toml").write_text('exclude = ["[z-a]"]', encoding="utf-8")
    with pytest.raises(UsageError, match="is not a pattern"):
        settings.resolve([], str(tmp_path / "seraph-kit.toml"))


@pytest.mark.parametrize("pattern", ["\\ ", "*a" * 12 + "*b"], ids=["escaped space", "backtracking"])
def test_an_ignore_pattern_that_cannot_be_used_hides_no_folder(tmp_path, pattern):
    (tmp_path / ".gitignore").write_text(f"{pattern}\nbuild\n", encoding="utf-8")
    assert ignored_folders(str(tmp_path), [("a" * 60,), ("build",)], set()) == {("build",): ("build",)}


@pytest.mark.parametrize(("last", "rules"), [("pass", []), ("return", ["python-syntax"])])
def test_nested_finally_blocks_are_compiled_once(tmp_path, last, rules):
    blocks = "".join(f"{' ' * depth}try: pass\n{' ' * depth}finally:\n" for depth in range(18))
    inputs.modules(tmp_path, f"{blocks}{' ' * 18}{last}\n", 1)
    assert rules_of(validate(tmp_path)) == rules


@pytest.mark.skipif(sys.platform != "linux", reason="needs long paths")
def test_a_scratch_folder_is_removed_however_deep_it_is():
    with scratch_folder() as root:
        folder = root
        for _ in range(1100):
            os.mkdir(folder := f"{folder}/a")
    assert not os.path.exists(root)


def test_dots_in_the_texts_and_comments_of_toml_make_no_key(tmp_path):
    dotted = "a." * limits.TOML_KEY_PARTS + "a"
    texts = [f'"\\"{dotted}"', f"'{dotted}'", f'"""\n"\n{dotted}""""', f"'''\n'\n{dotted}'''", *["1.5"] * 40]
    inputs.project(tmp_path, {}, f"[tool.a]\n# {dotted}\n{dotted[2:]} = [{', '.join(texts)}]\n")
    assert rules_of(validate(tmp_path)) == []


@pytest.mark.parametrize(
    ("front", "body"), [("", "a" * limits.FILE_BYTES), (f"a: {'[' * 300}{']' * 300}\n", "")], ids=["long", "deep"]
)
def test_a_package_with_one_unread_file_is_not_shown_as_harmless(kit, tmp_path, front, body):
    skills(tmp_path / "old", 1)
    skills(tmp_path / "new", 1, front, body=body)
    for words, status in ((["inspect"], 1), (["diff", "--fail-on-escalation", "old"], 2)):
        run = kit(*words, "new")
        assert run.status == status
        assert "than the limit of" in run.out + run.err


def test_a_diff_leaves_out_a_package_whose_edited_files_are_too_large(kit, tmp_path):
    skills(tmp_path / "large", 1, "a: b: c\n", "1" * limits.SEARCHED_BYTES)
    skills(tmp_path / "small", 1, "a: b: c\n")
    run = kit("validate", "--diff", "large", "small")
    assert (run.status, "small/" in run.out, "large/" in run.out) == (1, True, False)
    assert "large: its files are too large for a diff" in run.err


def test_files_share_the_work_of_masking_and_one_past_its_share_is_masked_whole(monkeypatch):
    monkeypatch.setattr(masking, "_SHARED_SPANS", 100)
    texts = {"dense": "token=a\n" * 100, "usual": "token=a\n" + "A line.\n" * 99}
    masked = {name: text for name, text, _ in masking.mask_sources(texts, ())}
    assert masked == {"dense": "*******\n" * 100, "usual": "token=*\n" + "A line.\n" * 99}
    assert masking.mask_source(texts["dense"])[0] == "token=*\n" * 100
