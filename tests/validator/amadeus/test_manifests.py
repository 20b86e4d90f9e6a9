import json

import pytest

from tests.validator.amadeus.builders import (
    INFO,
    LIGHT,
    MANIFEST,
    METADATA,
    PYTHON,
    SECRET,
    VOICE,
    WITH_RUNNER,
    codes,
    folder,
    http,
    manifest,
    only,
    plain_zip,
    stdio,
    theme,
    verdicts,
    wheel,
)
from tests.validator.packages import SKILL

TEXT = {"type": "string", "title": "Text", "required": True}
ANY_PROGRAM = {"os": {"process": ["*"]}}
OBSERVER = {"id": "o", "contract": "amadeus.events.observer/v0", "topics": ["work.item.updated"]}


def setting(**field):
    return {"config": {"x": {"title": "X", **field}}}


def address(url, **fields):
    return {"contributes": http(url), "config": {key: TEXT | field for key, field in fields.items()}}


@pytest.mark.parametrize(
    ("keys", "expected", "upstream"),
    [
        ({"id": "acme.notes\n"}, ["invalid-value"], []),
        ({"homepage": "https://example.com/\ufeff"}, ["invalid-value"], []),
        ({"homepage": "https://example.com/\x85"}, ["invalid-value"], ["schema"]),
        (
            {"contributes": {"skill": [{"id": "n", "contract": "amadeus.skill/v0", "path": "skills/notes\n"}]}},
            ["invalid-value"],
            ["P2.missing_skill"],
        ),
        ({"contributes": http(bearer_token="${config.x}\n"), "config": {"x": TEXT}}, ["invalid-value"], []),
        ({"schema": "amadeus.extension/v2", "version": "1"}, ["invalid-value", "invalid-value"], ["schema"]),
        ({"license": "(mit OR Apache-2.0) AND LicenseRef-Mine"}, [], []),
        ({"license": "MIT/X11"}, ["warning not-spdx"], []),
        ({"version": "1.0.0+build-5"}, [], []),
        ({"engines": {"amadeus_host_api": ">0.1"}}, ["impossible-range"], []),
        ({"runtime": PYTHON | {"requires_python": ">=3.12,<3.12"}}, ["impossible-range"], []),
        ({"runtime": PYTHON | {"requires_python": ">=3.10,<=3.13"}}, ["warning padded-version"], []),
        ({"runtime": PYTHON | {"requires_python": ">=3.13"}}, ["warning host-environment"], []),
        (setting(type="integer", default=5.0), [], []),
        (setting(type="number", default=5, min=5.0), [], []),
        (setting(type="number", default=float("nan"), min=1), ["non-finite-number"], []),
        (setting(type="url", default=""), [], []),
        (setting(type="url", default="https://[::1"), ["invalid-default"], []),
        (setting(type="url", default="https://example.com:port"), ["warning invalid-default"], []),
        (setting(type="enum", options=["a"], default=""), ["invalid-default"], ["S6.default_not_in_options"]),
        (
            setting(type="integer", min=2, max=1, default=1),
            ["inverted-bounds"],
            ["S6.default_out_of_range", "S6.invalid_range"],
        ),
        (address("${config.base}:${config.port}/mcp", base={}, port={}), [], []),
        (address("${config.scheme}://example.com", scheme={"type": "enum", "options": ["ftp", "https"]}), [], []),
        (address("https://${config.host}:${config.port}", host={}, port={"type": "integer"}), [], []),
        (address("${config.port}", port={"type": "integer"}), ["server-url"], []),
        (address("${config.base}", base={"default": "localhost"}), ["warning server-url"], []),
        (address("https:///mcp"), ["server-url"], []),
        (address("https://my server/mcp"), ["server-url"], []),
        (
            address("https://a.example/${config.${data}}"),
            ["bad-variable"],
            ["S3.unknown_variable", "S3.unterminated_variable"],
        ),
        (
            {"contributes": http(bearer_token="${config.x}"), "config": {"x": SECRET | {"required": False}}},
            ["warning optional-setting"],
            [],
        ),
        ({"contributes": stdio("node server.js"), "permissions": ANY_PROGRAM}, ["command-location"], []),
        ({"contributes": stdio("node server.js")}, ["command-location"], ["S8.undisclosed_process"]),
        ({"contributes": stdio("g++"), "permissions": ANY_PROGRAM}, [], []),
        ({"contributes": stdio(args=["--file=${package}/absent.py"]), "runtime": PYTHON}, ["warning missing-file"], []),
        (
            {"contributes": stdio(args=["${package}/skills/", "${package}/*.md", "${package}/."]), "runtime": PYTHON},
            [],
            [],
        ),
        ({"contributes": stdio(args=["-m", "a"], env={"A": "\0"}), "runtime": PYTHON}, ["nul-character"], []),
    ],
)
def test_the_default_profile_and_the_reference_validator(keys, expected, upstream, tmp_path):
    package = folder(tmp_path, **keys)
    assert (verdicts(package), codes(package)) == (expected, upstream)


@pytest.mark.parametrize(
    "keys",
    [
        {"contributes": stdio("node"), "permisions": {"os": {"process": ["node"]}}},
        {"contributes": stdio("node"), "permissions": {"process": ["node"]}},
        {"contributes": stdio("node"), "permissions": {"os": {"process": "node"}}},
        {"contributes": http("https://${config.api-url}"), "config": {"api-url": TEXT}},
        {"contributes": http("${config.url}"), "confg": {"url": TEXT}},
        {"contributes": http(bearer_token="${config.x}"), "config": {"x": TEXT | {"secret": "true"}}},
        {"contributes": http(bearer_token="${config.x}"), "config": {"x": TEXT | {"secrte": True}}},
        {"contributes": {"voice_backend": [VOICE]}, "runtime": PYTHON | {"entyr": "notes:extension"}},
        {"contributes": {"voice_backend": [VOICE]}, "runtime": {"kind": "node", "entry": 5}},
        WITH_RUNNER | {"contributes": {"voice_backends": [VOICE]}},
        WITH_RUNNER
        | {
            "contributes": {"observer": [OBSERVER]},
            "permissions": {"host": [{"capability": "events.work", "reason": "r"}]},
        },
        setting(type="enum", options=["a", 2], default="2"),
        setting(type="string", max_length="9000", default="x" * 5000),
        {"contributes": {"theme": [theme({key.replace("faint", "fiant"): value for key, value in LIGHT.items()})]}},
        {"contributes": {"theme": [theme(LIGHT | {"--faint": "grey"})]}},
    ],
)
def test_one_mistake_has_no_echo(keys, tmp_path):
    assert only(folder(tmp_path / "notes", {"__init__.py": "extension = 1\n"}, **keys)).severity == "error"


def test_a_mistake_does_not_hide_unrelated_ones(tmp_path):
    package = folder(tmp_path, keywords=[], version="1", contributes=stdio("node", args=[5, "${nope}"]))
    assert sorted(verdicts(package)) == [
        "bad-variable",
        "invalid-value",
        "undisclosed-process",
        "unknown-key",
        "wrong-type",
    ]
    assert set(codes(package)) == {"schema"}


@pytest.mark.parametrize(
    "keys",
    [
        {"id": "amadeus.notes"},
        {"runtime": {"kind": "node"}},
        {"contributes": http() | {"surface": []}},
        WITH_RUNNER | {"contributes": {"voice_backend": [VOICE | {"role": "wake"}]}},
        {"permissions": {"host": [{"capability": "screen:capture", "reason": "r"}]}},
        {"contributes": {"theme": [theme(LIGHT | {"--success-bg": "#fff"})]}},
    ],
)
def test_a_reserved_name_is_called_reserved(keys, tmp_path):
    assert "reserved" in only(folder(tmp_path / "notes", {"__init__.py": "extension = 1\n"}, **keys)).message


def test_a_length_finding_gives_length_limit_and_language(tmp_path):
    finding = only(folder(tmp_path, description={"en": "Fine", "zh-CN": "长" * 516}))
    assert finding.message == "`description` has 516 characters in the language `zh-CN`, and the limit is 500"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("^0.1.2", ">=0.1.2,<0.2"),
        ("^3.10", ">=3.10,<4"),
        ("~=3.12.1", ">=3.12.1,<3.13"),
        ("3.12.*", ">=3.12,<3.13"),
        (">=3.10 <4", ">=3.10,<4"),
    ],
)
def test_another_formats_range_is_translated(typed, meant, tmp_path):
    assert only(folder(tmp_path, runtime=PYTHON | {"requires_python": typed})).hint == f"write `{meant}`"


@pytest.mark.fires("byte-order-mark")
def test_a_byte_order_mark_is_named_and_the_rest_is_still_judged(tmp_path):
    package = folder(tmp_path, {MANIFEST: "\ufeff" + manifest(version="1")})
    assert (verdicts(package), codes(package)) == (["byte-order-mark", "invalid-value"], ["P1.invalid_json"])


def test_another_json_file_gets_one_finding(tmp_path):
    (tmp_path / "package.json").write_text(json.dumps({"name": "notes", "main": "index.js"}))
    assert "`schema` is missing" in only(tmp_path / "package.json").message


@pytest.mark.fires("too-large")
@pytest.mark.parametrize(
    ("name", "limit", "code"),
    [
        (MANIFEST, 262_144, "P1.manifest_too_large"),
        ("skills/notes/SKILL.md", 262_144, None),
        ("skills/notes/data.bin", 16 * 2**20 - len(SKILL), "P2.skill_too_large"),
    ],
)
def test_size_limits_are_inclusive(name, limit, code, tmp_path):
    path = folder(tmp_path, {"skills/notes/data.bin": ""}) / name
    path.write_bytes(path.read_bytes().ljust(limit))
    assert verdicts(tmp_path) == []
    path.write_bytes(path.read_bytes() + b" ")
    assert (only(tmp_path).rule, only(tmp_path).upstream_code) == ("too-large", code)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("\ufeff" + SKILL.replace("\n", "\r\n"), []),
        ("---\nname: notes\ndescription: >\n  Tidy\n  notes\nversion: 2\nmetadata: {a: b}\n---", []),
        ("---\nname: notes\ndescription: Tidy\n--- \n", ["front-matter"]),
        ("---\n---\n", ["wrong-type"]),
        ("---\nname: notes\ndescripton: Tidy\n---\n", ["unknown-key"]),
        ("---\nname: notes\ndescription: '\u3000'\n---\n", ["invalid-value"]),
        ("---\nname: |\n  notes\ndescription: Tidy\n---\n", ["invalid-value"]),
        (f"---\nname: notes\ndescription: Tidy\ncompatibility: {'x' * 501}\n---\n", ["note agent-skills-field"]),
        (SKILL.encode("utf-16"), ["not-utf8"]),
    ],
)
def test_a_skill_file_is_read_as_the_host_reads_it(text, expected, tmp_path):
    package = folder(tmp_path, {"skills/notes/SKILL.md": text})
    assert (verdicts(package), codes(package)) == (expected, [])


ASR = {key: value for key, value in VOICE.items() if key != "streaming"} | {
    "role": "asr",
    "contract": "amadeus.voice.asr/v0",
    "speculative": False,
}


@pytest.mark.parametrize(
    ("build", "keys", "expected"),
    [
        (wheel, WITH_RUNNER | {"permissions": {"host": []}}, []),
        (wheel, WITH_RUNNER | {"contributes": {"voice_backend": [ASR]}}, ["closed-in-host"]),
        (wheel, {"engines": {"amadeus_host_api": ">=0.1", "platforms": ["win32"]}}, []),
        (wheel, {"engines": {"amadeus_host_api": ">=0.1", "platforms": ["linux", "darwin"]}}, ["host-environment"]),
        (wheel, {"runtime": PYTHON | {"requires_python": "==3.12.10"}}, []),
        (wheel, {"runtime": PYTHON | {"requires_python": "<3.12"}}, ["host-environment"]),
        (wheel, {"runtime": PYTHON | {"requires_python": "<=3.12"}}, ["padded-version"]),
        (plain_zip, {}, ["closed-in-host"]),
    ],
)
def test_the_host_profile_judges_by_its_stated_target(build, keys, expected, tmp_path):
    path = build(tmp_path, **keys)
    assert verdicts(path, "amadeus-host") == expected
    assert not any(" " not in verdict for verdict in verdicts(path))


def running(*arguments):
    return {"runtime": PYTHON, "contributes": stdio(args=list(arguments))}


@pytest.mark.parametrize(
    ("members", "keys", "is_accepted"),
    [
        ({}, running("-I", "-u", "${package}/__init__.py", "--verbose"), True),
        ({"notes/__main__.py": ""}, running("-B", "-m", "notes"), True),
        ({}, running("-c", "print()"), False),
        ({}, running("-m", "http.server"), False),
        ({}, running("-O", "${package}/__init__.py"), False),
        ({}, {"contributes": stdio("node"), "permissions": ANY_PROGRAM}, False),
        ({}, {"schema": "amadeus.extension/v1"}, False),
        ({"notes/MZ.txt": "MZ is a country code"}, {}, False),
        ({"notes/example.com": ""}, {}, False),
        ({"notes/parts.lib": "", "notes/x.a": ""}, {}, True),
        ({f"{INFO}/METADATA": METADATA + "Requires-Dist: amadeus-extension-sdk[fast]\n"}, WITH_RUNNER, False),
        ({"notes/data.txt": b"\x7fELF\2"}, {}, False),
        ({"notes/data.txt": b"MZ\x90\0"}, {}, False),
        ({"notes/fast.cp312-win_amd64.pyd": ""}, {}, False),
        ({f"{INFO}/METADATA": METADATA + "Requires-Dist: amadeus-extension-sdk\n"}, WITH_RUNNER, True),
        ({f"{INFO}/METADATA": METADATA + 'Requires-Dist: tomli; python_version < "3.12"\n'}, WITH_RUNNER, True),
        ({f"{INFO}/METADATA": METADATA + 'Requires-Dist: colorama; os_name == "nt"\n'}, WITH_RUNNER, False),
        (
            {f"{INFO}/METADATA": METADATA + 'Requires-Dist: a @ https://example.com/a ; extra == "x"\n'},
            WITH_RUNNER,
            False,
        ),
        ({f"{INFO}/WHEEL": "Root-Is-Purelib: false\nTag: py3-none-any\n"}, {}, False),
        ({f"{INFO}/WHEEL": "Root-Is-Purelib: true\nTag: py2-none-any\nTag: py3-none-any\n"}, {}, False),
        ({}, {"name": "notes-1.0.0-1-py3-none-any.whl"}, False),
        ({}, {"name": "notes-1.0.0-cp312-cp312-win_amd64.whl"}, False),
    ],
)
def test_the_catalog_profile(members, keys, is_accepted, tmp_path):
    path = wheel(tmp_path, members, **keys)
    assert verdicts(path, "amadeus-host") == []
    assert verdicts(path, "amadeus-catalog") == ([] if is_accepted else ["catalog-policy"])
