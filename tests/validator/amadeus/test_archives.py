"""ZIPs, and archives that are damaged, hostile or made by a desktop."""

import os
import zipfile
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seraph_validator import validate
from seraph_validator.core.files import walk
from seraph_validator.dialects.amadeus.hosting import PackageError, open_package
from seraph_validator.dialects.amadeus.wheels import archive as archive_module
from tests.validator.amadeus.builders import (
    MANIFEST,
    PYTHON,
    archive,
    manifest,
    member,
    only,
    patch_directory,
    plain_zip,
    verdicts,
    wheel,
    wheel_members,
)
from tests.validator.packages import SKILL

SKILL_FILE = "skills/notes/SKILL.md"
FINDER_LITTER = {"__MACOSX/notes/._" + MANIFEST: b"\0\5\26\7", "__MACOSX/._notes": b"\0", ".DS_Store": b"\0"}


def test_a_sound_zip_is_read_without_writing_anything(tmp_path):
    path = plain_zip(tmp_path)
    (package,) = validate(path).packages
    assert (package.ok, package.id, package.findings) == (True, "acme.notes", ())
    assert os.listdir(tmp_path) == ["notes.zip"]


def test_litter_is_not_content(tmp_path):
    litter = FINDER_LITTER | {"skills/notes/._SKILL.md": b"\0", "skills/notes/Thumbs.db": b"\0", "desktop.ini": ""}
    path = plain_zip(tmp_path, litter)
    assert verdicts(path) == []
    with open_package(str(path)) as (package, _):
        assert [name for name, kind in walk(package.files) if kind == "file"] == [MANIFEST, SKILL_FILE]


def test_litter_does_not_hide_the_root_of_a_compressed_folder(tmp_path):
    path = plain_zip(tmp_path, FINDER_LITTER | {"notes/" + SKILL_FILE: "no front matter"}, inside="notes/")
    assert verdicts(path) == ["warning archive-layout", "front-matter"]


def test_a_manifest_among_other_things_is_not_at_the_root(tmp_path):
    assert verdicts(plain_zip(tmp_path, {"README.md": ""}, inside="notes/")) == ["archive-layout"]


def test_names_survive_a_missing_utf8_flag(tmp_path):
    name = "skills/notes/会議 é.md"
    path = patch_directory(plain_zip(tmp_path, {name: "text"}), name, 8, "<H", 0)
    data = bytearray(path.read_bytes())
    data[data.index(name.encode()) - 23] = 0  # the same flag in the member's own header
    path.write_bytes(data)
    assert verdicts(path) == []
    with open_package(str(path)) as (package, _):
        assert package.read(name) == b"text"


def test_backslashes_from_windows_powershell_are_one_finding(tmp_path):
    members = {SKILL_FILE: None, member("skills\\notes\\SKILL.md"): SKILL, member("skills\\notes\\a.md"): ""}
    assert "and 1 more" in only(plain_zip(tmp_path, members)).message


@pytest.mark.parametrize(
    ("members", "keys", "expected"),
    [
        ({}, {"runtime": PYTHON}, "archive-layout"),
        ({MANIFEST: None, "Amadeus-Extension.json": "{}"}, {}, "archive-layout"),
        ({MANIFEST: None, f"a/{MANIFEST}": "{}", f"b/{MANIFEST}": "{}"}, {}, "archive-layout"),
        ({MANIFEST: None, member(MANIFEST, 0o120777): "other.json"}, {}, "link-in-package"),
        ({SKILL_FILE: None, member(SKILL_FILE, 0o120777): "/etc/passwd"}, {}, "link-in-package"),
        ({SKILL_FILE: None, "skills/notes/skill.md": SKILL}, {}, "path-case"),
        ({member("../__MACOSX/x"): ""}, {}, "unsafe-member"),
        ({member("/__MACOSX/x"): ""}, {}, "unsafe-member"),
        ({member("._x", 0o120777): "/"}, {}, "link-in-package"),
    ],
)
def test_a_faulty_zip(members, keys, expected, tmp_path):
    assert verdicts(plain_zip(tmp_path, members, **keys)) == [expected]


@pytest.mark.fires("damaged-archive")
@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: b"", "empty file"),
        (lambda data: b"<html>Not found</html>", "not a ZIP"),
        (lambda data: b"\x1f\x8b\x08", "gzip"),
        (lambda data: b"version https://git-lfs", "Git LFS"),
        (lambda data: data[:70] + bytes(8) + data[78:], "is damaged"),
    ],
)
def test_a_damaged_archive(damage, words, tmp_path):
    path = wheel(tmp_path)
    path.write_bytes(damage(path.read_bytes()))
    assert words in only(path).message
    with pytest.raises(PackageError, match=words), open_package(str(path)):
        pass


@pytest.mark.parametrize("name", [SKILL_FILE, "unreferenced.bin"])
def test_a_member_larger_than_declared_is_caught_although_its_checksum_was_forged(name, tmp_path):
    path = plain_zip(tmp_path, {name: SKILL + "\0" * 5_000_000})
    patch_directory(path, name, 24, "<I", len(SKILL))
    patch_directory(path, name, 16, "<I", zlib.crc32(SKILL.encode()))
    finding = only(path)
    assert "larger than" in finding.message
    assert finding.file == f"{path.as_posix()}/{name}"


def test_a_member_smaller_than_declared(tmp_path):
    assert "smaller than" in only(patch_directory(plain_zip(tmp_path), SKILL_FILE, 24, "<I", 5000)).message


def test_members_that_share_their_bytes(tmp_path):
    assert "overlap" in only(patch_directory(plain_zip(tmp_path), SKILL_FILE, 20, "<I", 10**6)).message


def test_a_method_whose_output_cannot_be_bounded_is_not_decompressed(tmp_path):
    path = archive(tmp_path / "notes.zip", {MANIFEST: manifest(), SKILL_FILE: SKILL}, zipfile.ZIP_BZIP2)
    assert "bzip2" in only(path).message


def test_a_huge_directory_is_not_parsed(tmp_path, monkeypatch):
    path = wheel(tmp_path)
    monkeypatch.setattr(archive_module, "_DIRECTORY_BYTES", 200)
    assert verdicts(path) == ["limit-exceeded"]


def test_a_skill_in_an_archive_is_measured_without_being_read(tmp_path):
    path = plain_zip(tmp_path, {"skills/notes/big.bin": bytes(16 * 2**20)})
    assert only(path).upstream_code == "P2.skill_too_large"


@pytest.fixture(scope="module")
def stored_wheel(tmp_path_factory):
    path = archive(
        tmp_path_factory.mktemp("wheel") / "notes-1.0.0-py3-none-any.whl", wheel_members(), zipfile.ZIP_STORED
    )
    return path, path.read_bytes()


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 10**6), st.binary(min_size=1, max_size=4)), min_size=1, max_size=4))
def test_no_corruption_crashes_or_passes_with_other_content(stored_wheel, changes):
    path, sound = stored_wheel
    data = bytearray(sound)
    for position, replacement in changes:
        start = position % (len(data) - 4)
        data[start : start + len(replacement)] = replacement
    path.write_bytes(data)
    if validate(path, profile="amadeus-catalog").ok:
        with zipfile.ZipFile(path) as read:
            assert read.read(f"notes/{MANIFEST}").decode() == manifest()
