import pytest

from tests.validator.assist.editing import accepted, followed, hovered, labels
from tests.validator.packages import SKILL

MANIFEST = "src/acme/amadeus-extension.json"
FILES = {
    MANIFEST: "{}",
    "src/acme/__init__.py": "from amadeus_extension import Extension\n\nextension = Extension()\nother = (\n",
    "src/acme/server.py": "",
    "src/acme/icon.png": "",
    "src/acme/not allowed.png": "",
    "src/acme/skills/notes/SKILL.md": SKILL,
    "src/acme/skills/notes/forms/a.md": "",
}
SETTINGS = """"config": {
  "address": {"type": "url", "title": {"en": "Where the server is"}},
  "key": {"type": "string", "secret": true}
}"""


def manifest(text):
    return FILES | {MANIFEST: text}


def server(fields, runtime="python"):
    others = f'"runtime": {{"kind": "{runtime}"}}, "permissions": {{"os": {{"process": ["node"]}}}}, {SETTINGS}'
    return manifest(f'{{"contributes": {{"mcp_server": [{{{fields}}}]}},\n{others}}}')


def skill(text):
    return FILES | {"src/acme/skills/notes/SKILL.md": text}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            manifest('{"contributes": {"skill": [], "theme": [], "observer": [], §'),
            ["voice_backend", "mcp_server", "context_source"],
        ),
        (manifest('{"schema": §'), ["amadeus.extension/v1", "amadeus.extension/v0"]),
        (manifest('{"icon": "§"}'), ["icon.png"]),
        (manifest('{"contributes": {"theme": [{"background": {"image": §'), ["icon.png"]),
        (manifest('{"contributes": {"skill": [{"path": §'), ["skills/notes"]),
        (manifest('{"contributes": {"skill": [{"path": "skills/notes"}, {"path": §'), []),
        (manifest('{"runtime": {"entry": §'), ["acme:extension"]),
        (manifest('{"config": {"a": {"options": ["x", {"value": "y"}], "default": §'), ["x", "y"]),
        (
            manifest('{"contributes": {"mcp_server": [{"command": "uvx"}]}, "permissions": {"os": {"process": [§'),
            ["uvx"],
        ),
        (server('"command": §'), ["${python}", "node"]),
        (server('"command": §', "none"), ["node"]),
        (server('"command": "${python}", "args": ["-m", §]'), ["acme.server"]),
        (server('"args": ["--at=${§"]'), ["config.address", "package", "data", "python"]),
        (server('"env": {"A": "${config.§}"}'), ["config.address", "config.key", "package", "data", "python"]),
        (server('"url": "§"'), ["${config.address}"]),
        (server('"bearer_token": §'), ["${config.key}"]),
        (server('"title": "${§"'), []),
        (skill("---\nname: §"), ["notes"]),
        (skill(SKILL + "See [the form](§"), ["forms/a.md"]),
        (skill(SKILL + "See [the form](forms/a.md) §"), []),
        (FILES | {"src/acme/server.py": "§"}, []),
    ],
)
def test_what_is_offered(files, expected):
    assert labels(files) == expected


def test_keys_follow_the_version_of_the_manifest():
    older, newer = (labels(manifest(f'{{"schema": "amadeus.extension/v{n}", §}}')) for n in (0, 1))
    assert set(newer) - set(older) == {"icon"}


def test_only_tokens_that_a_theme_may_set_are_offered():
    offered = labels(manifest('{"contributes": {"theme": [{"tokens": {"--bg": "#fff", "§'))
    assert {"--text", "--font"} <= set(offered)
    assert not {"--bg", "--danger"} & set(offered)


@pytest.mark.parametrize(
    ("typed", "label", "written"),
    [
        ('"${d§"', "data", '"${data}"'),
        ('"${d§}/x"', "data", '"${data}/x"'),
        ('"${package}/s§"', "server.py", '"${package}/server.py"'),
    ],
)
def test_a_variable_is_closed_once(typed, label, written):
    assert accepted(server(f'"args": [{typed}]'), label) == server(f'"args": [{written}]')[MANIFEST]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (server('"url": "${config.add§ress}/mcp"'), "`config.address`: url setting\n\nWhere the server is"),
        (server('"args": ["${pack§age}"]'), "The folder of the installed package."),
        (manifest('{"contributes": {"theme": [{"tokens": {"--te§xt": ""'), "`#202124` in `classic`"),
        (manifest('{"contributes": {"skill": [{"path": "skills/no§tes"'), "Tidy meeting notes"),
    ],
)
def test_hover(files, words):
    assert words in hovered(files)


@pytest.mark.parametrize(
    ("files", "file", "text"),
    [
        (server('"args": ["${config.k§ey}"]'), MANIFEST, '"key"'),
        (server('"args": ["${package}/ser§ver.py"]'), "src/acme/server.py", ""),
        (server('"command": "${python}", "args": ["-m", "acme.ser§ver"]'), "src/acme/server.py", ""),
        (server('"command": "no§de"'), MANIFEST, '"node"'),
        (manifest('{"runtime": {"entry": "acme:ext§ension"'), "src/acme/__init__.py", "extension"),
        (manifest('{"runtime": {"entry": "acme:ot§her"'), "src/acme/__init__.py", "other"),
        (manifest('{"icon": "ic§on.png"}'), "src/acme/icon.png", ""),
        (manifest('{"contributes": {"skill": [{"path": "skills/no§tes"'), "src/acme/skills/notes/SKILL.md", "notes"),
        (skill(SKILL + "See [it](./forms/a§.md#top)."), "src/acme/skills/notes/forms/a.md", ""),
    ],
)
def test_definitions(files, file, text):
    assert followed(files) == [(file, text)]
