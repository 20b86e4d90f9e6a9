"""A failing wheel for each check of the Host (W1 to W16), and sound ones that come close."""

import re
import struct
import zlib

import pytest

from tests.validator.amadeus.builders import (
    ENTRY_POINTS,
    INFO,
    MANIFEST,
    METADATA,
    PYTHON,
    WITH_RUNNER,
    archive,
    codes,
    findings,
    manifest,
    member,
    only,
    patch_directory,
    stdio,
    verdicts,
    wheel,
    wheel_members,
)

META, POINTS = f"{INFO}/METADATA", f"{INFO}/entry_points.txt"
SDK = "Requires-Dist: amadeus-extension-sdk"


def case(check, mark, words, members=None, **keys):
    return pytest.param(*mark.args, words, members, keys, id=f"{check}-{words}", marks=mark)


def requiring(line):
    return {META: f"{METADATA}{line}\n"}


@pytest.mark.parametrize(
    ("rule", "words", "members", "keys"),
    [
        case("W1", pytest.mark.fires("too-large"), "10,007 members", {f"notes/{n}": "" for n in range(10_000)}),
        case("W2", pytest.mark.fires("unsafe-member"), "absolute", {member("/etc/notes"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "is an absolute", {member("C:notes"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "leads out", {member("notes/../../x"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "between folders", {member("notes\\x"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "Windows cannot store", {member("notes/a:b"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "empty or", {member("notes//x"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "has an empty", {member("./x"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "ends in a dot", {member("notes/x./y"): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "or a space", {member("notes/x "): ""}),
        case("W2", pytest.mark.fires("unsafe-member"), "too long", {"a/" * 20_000 + "x": ""}),
        case(
            "W3", pytest.mark.fires("member-clash"), "clashes with", {"notes/Straße.txt": "", "notes/STRASSE.TXT": ""}
        ),
        case("W3", pytest.mark.fires("member-clash"), "stored twice", {member("notes/x"): "1", member("notes/x"): "2"}),
        case("W3", pytest.mark.fires("member-clash"), "when unpacked", {"notes/x": "", "notes/x/": ""}),
        case("W3", pytest.mark.fires("member-clash"), "clashes", {"notes/x": "", "notes/x/y": ""}),
        case(
            "W4",
            pytest.mark.fires("link-in-package"),
            "is a link",
            {member("notes/skills/notes/more.md", 0o120777): "../../x"},
        ),
        case("W4", pytest.mark.fires("unsafe-member"), "device", {member("notes/pipe", 0o010644): ""}),
        case("W5", pytest.mark.fires("unsafe-member"), "start-up", {"hook.PTH": "import os"}),
        case("W6", pytest.mark.fires("archive-layout"), "holds no", {f"notes/{MANIFEST}": None}),
        case("W6", pytest.mark.fires("archive-layout"), "one manifest", {f"notes/data/{MANIFEST}": "{}"}),
        case("W6", pytest.mark.fires("wheel-metadata"), "has none", {META: None}),
        case("W6", pytest.mark.fires("wheel-metadata"), "several", {"other-1.dist-info/METADATA": METADATA}),
        case("W7", pytest.mark.fires("too-large"), "256 KiB", {f"notes/{MANIFEST}": manifest() + " " * 262_144}),
        case("W7", pytest.mark.fires("invalid-value"), "semantic version", version="1"),
        case("W9", pytest.mark.fires("entry-point"), "there are none", {POINTS: None}),
        case("W9", pytest.mark.fires("entry-point"), "beside", {"other-1.dist-info/entry_points.txt": ""}),
        case("W9", pytest.mark.fires("entry-point"), "repeats", {POINTS: ENTRY_POINTS + "acme.notes = notes\n"}),
        case("W9", pytest.mark.fires("entry-point"), "not valid INI", {POINTS: ENTRY_POINTS + "notes\n"}),
        case("W9", pytest.mark.fires("entry-point"), "DEFAULT", {POINTS: "[DEFAULT]\na = b\n" + ENTRY_POINTS}),
        case("W9", pytest.mark.fires("limit-exceeded"), "256 KiB", {POINTS: ENTRY_POINTS + "\n" * 262_144}),
        case("W10", pytest.mark.fires("entry-point"), "are none", {POINTS: "[console_scripts]\nnotes = notes:main\n"}),
        case("W9", pytest.mark.fires("limit-exceeded"), "5,000 lines", {POINTS: ENTRY_POINTS + "x\n" * 100_000}),
        case("W10", pytest.mark.fires("entry-point"), "there are 2", {POINTS: ENTRY_POINTS + "acme.more = notes\n"}),
        case("W10", pytest.mark.fires("entry-point"), "package's id", {POINTS: ENTRY_POINTS.replace("acme", "Acme")}),
        case(
            "W10",
            pytest.mark.fires("entry-point"),
            ":attribute",
            {POINTS: ENTRY_POINTS.replace("= notes", "= notes:extension")},
        ),
        case(
            "W11",
            pytest.mark.fires("entry-outside-package"),
            "voice",
            **WITH_RUNNER | {"runtime": PYTHON | {"entry": "voice:app"}},
        ),
        case("W12", pytest.mark.fires("missing-file"), "does not exist", contributes=stdio("${package}/serve.py")),
        case("W13", pytest.mark.fires("version-mismatch"), "1.0.0-rc.1", version="1.0.0-rc.1"),
        case("W13", pytest.mark.fires("wheel-metadata"), "no `Name`", {META: METADATA.replace("Name: notes\n", "")}),
        case("W13", pytest.mark.fires("limit-exceeded"), "1 MiB", {META: METADATA + "\n" * 2**20}),
        case(
            "W14",
            pytest.mark.fires("wheel-dependency"),
            "not even optional",
            requiring('Requires-Dist: pytest; extra == "test"'),
        ),
        case(
            "W15",
            pytest.mark.fires("wheel-dependency"),
            "not a valid",
            requiring("Requires-Dist: httpx >>= 1"),
            runtime=PYTHON,
        ),
        case(
            "W15",
            pytest.mark.fires("wheel-dependency"),
            "excludes",
            requiring("Requires-Dist: Amadeus_Extension.SDK>=1"),
            runtime=PYTHON,
        ),
        case(
            "W15",
            pytest.mark.fires("wheel-dependency"),
            "URL",
            requiring(f"{SDK} @ https://example.com/sdk.whl"),
            runtime=PYTHON,
        ),
        case(
            "W15",
            pytest.mark.fires("wheel-dependency"),
            "0.1.0",
            requiring(f'{SDK}>=1; sys_platform == "win32"'),
            runtime=PYTHON,
        ),
        case("W16", pytest.mark.fires("front-matter"), "front matter", {"notes/skills/notes/SKILL.md": "# Notes\n"}),
        case("W16", pytest.mark.fires("missing-file"), "skills/notes", {"notes/skills/notes/SKILL.md": None}),
    ],
)
def test_one_fault_gives_one_error(rule, words, members, keys, tmp_path):
    finding = only(wheel(tmp_path, members, **keys))
    assert (finding.rule, finding.severity) == (rule, "error")
    assert words in finding.message


def test_w1_the_declared_size_is_bounded(tmp_path):
    path = patch_directory(wheel(tmp_path), "notes/__init__.py", 24, "<I", 2**28)
    assert "unpacks to 268,4" in only(path).message


@pytest.mark.fires("unreadable-member")
def test_w4_an_encrypted_member(tmp_path):
    path = patch_directory(wheel(tmp_path), "notes/skills/notes/SKILL.md", 8, "<H", 1)
    assert "password protects 1 member" in only(path).message


@pytest.mark.parametrize("root", ["", "src/notes/", "my-notes/", "nötes/"])
def test_w8_the_manifest_lies_in_a_top_level_import_package(root, tmp_path):
    members = {
        name.replace("notes/", root, 1) if name[:6] == "notes/" else name: text
        for name, text in wheel_members().items()
    }
    members[POINTS] = ENTRY_POINTS.replace("= notes", f"= {root.rstrip('/').rpartition('/')[2]}")
    assert verdicts(archive(tmp_path / "notes-1.0.0-py3-none-any.whl", members)) == ["archive-layout"]


@pytest.mark.parametrize(
    ("members", "keys"),
    [
        ({}, {}),
        ({}, WITH_RUNNER),
        ({"notes/": "", member("notes/plain", 0): ""}, {}),
        ({META: METADATA + "\nRequires-Dist: only the description\nVersion: 2\n"}, {}),
        ({META: METADATA.replace("\n", "\r\n"), POINTS: "[console_scripts]\na = b:c\n\n" + ENTRY_POINTS}, {}),
        (requiring(f"{SDK}>=0.1,<0.2"), WITH_RUNNER),
        (requiring(f'{SDK}>=1; extra == "next"'), WITH_RUNNER),
        (requiring(f'{SDK}>=1; sys_platform == "linux"'), WITH_RUNNER),
        (requiring("Requires-Dist: uvicorn"), {"runtime": PYTHON, "contributes": stdio(args=["-m", "uvicorn"])}),
        ({"notes/serve.py": ""}, {"runtime": PYTHON, "contributes": stdio(args=["-I", "-m", "notes.serve"])}),
        ({"notes/__init__.py": "from notes.voice import *\n", "notes/voice.py": ""}, WITH_RUNNER),
    ],
)
def test_a_sound_wheel(members, keys, tmp_path):
    assert verdicts(wheel(tmp_path, members, **keys)) == []


@pytest.mark.parametrize(
    ("rule", "words", "members", "keys"),
    [
        case(
            "python",
            pytest.mark.fires("python-mismatch"),
            "3.12.10",
            requiring("Requires-Python: >=3.13"),
            runtime=PYTHON,
        ),
        case("modules", pytest.mark.fires("shadowing-module"), "start-up", {"sitecustomize.py": ""}, runtime=PYTHON),
        case("modules", pytest.mark.fires("shadowing-module"), "SDK", {"amadeus_extension/a.py": ""}, runtime=PYTHON),
        case("modules", pytest.mark.fires("taken-name"), "standard library", {"wave.py": ""}, runtime=PYTHON),
        case("name", pytest.mark.fires("wheel-file-name"), "version", name="notes-2-py3-none-any.whl", runtime=PYTHON),
    ],
)
def test_what_the_hosts_check_lets_through_is_a_warning(rule, words, members, keys, tmp_path):
    finding = only(wheel(tmp_path, members, **keys))
    assert (finding.rule, finding.severity) == (rule, "warning")
    assert words in finding.message


@pytest.mark.parametrize(
    ("root", "keys", "expected"),
    [
        ("pip", {"runtime": PYTHON}, ["taken-name"]),
        ("amadeus_extension", {"runtime": PYTHON}, ["taken-name"]),
        ("wave", WITH_RUNNER | {"runtime": PYTHON | {"entry": "wave:extension"}}, ["taken-name"]),
        ("wave", {"runtime": PYTHON}, ["warning taken-name"]),
        ("wave", {}, []),
    ],
)
def test_an_import_package_whose_name_is_taken(root, keys, expected, tmp_path):
    members = {re.sub("^notes/", f"{root}/", name): text for name, text in wheel_members(**keys).items()}
    members[POINTS] = ENTRY_POINTS.replace("= notes", f"= {root}")
    assert verdicts(archive(tmp_path / "notes-1.0.0-py3-none-any.whl", members)) == expected


def with_second_name(stored, second, checksum=None):
    info = member(stored)
    field = struct.pack("<BL", 1, checksum or zlib.crc32(stored.encode())) + second.encode()
    info.extra = struct.pack("<HH", 0x7075, len(field)) + field
    return info


@pytest.mark.parametrize(
    ("info", "expected"),
    [
        (with_second_name("notes/a.txt", "start.pth"), ["unsafe-member"]),
        (with_second_name("notes/a.txt", "notes/__init__.py"), ["member-clash"]),
        (with_second_name("notes/a.txt", "notes/b.txt"), ["warning unsafe-member"]),
        (with_second_name("notes/a.txt", "start.pth", checksum=1), []),
        (with_second_name("notes/caf_.txt", "notes/café.txt"), []),
    ],
)
def test_a_member_is_judged_by_its_second_name(info, expected, tmp_path):
    assert verdicts(wheel(tmp_path, {info: ""})) == expected


def test_findings_point_at_the_member_and_line_and_all_come_in_one_run(tmp_path):
    path = wheel(tmp_path, {POINTS: ENTRY_POINTS.replace("= notes", "= other"), "a.pth": ""}, version="2.0.0")
    places = [(f.file.removeprefix(path.as_posix()), f.line, f.column) for f in findings(path)]
    assert places == [("/a.pth", None, None), (f"/{META}", 3, 10), (f"/{POINTS}", 2, 14)]


def test_the_reference_validator_cannot_open_a_wheel(tmp_path):
    assert codes(wheel(tmp_path)) == ["P1.invalid_json"]
