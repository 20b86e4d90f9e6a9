"""Small Amadeus packages in every form, and what the validator says about them."""

import json
import struct
import warnings
import zipfile
import zlib
from pathlib import Path

from seraph_validator import validate
from tests.validator.packages import AMADEUS_MANIFEST, SKILL, amadeus_package, write_files

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
MANIFEST = "amadeus-extension.json"
PYTHON = {"kind": "python", "requires_python": ">=3.12"}
SECRET = {"type": "string", "title": "Key", "secret": True, "required": True}
VOICE = {
    "id": "beep",
    "contract": "amadeus.voice.tts/v0",
    "role": "tts",
    "deployment": "local",
    "languages": ["en"],
    "streaming": True,
}
WITH_RUNNER = {"runtime": PYTHON | {"entry": "notes:extension"}, "contributes": {"voice_backend": [VOICE]}}
LIGHT = {"--faint": "#5B6470"} | dict.fromkeys(
    ("--selection-bg", "--subtle-fill", "--selected-fill", "--focus-fill"), "#F0F2F5"
)
DARK = {"--faint": "#9CC8BE", "--accent": "#8AE6D2", "--accent-hover": "#70CCB8", "--selection-bg": "#12302F"}

INFO = "notes-1.0.0.dist-info"
WHEEL_NAME = "notes-1.0.0-py3-none-any.whl"
METADATA = "Metadata-Version: 2.4\nName: notes\nVersion: 1.0.0\n"
ENTRY_POINTS = "[amadeus.extensions]\nacme.notes = notes\n"
PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "notes"
version = "1.0.0"

[project.entry-points."amadeus.extensions"]
"acme.notes" = "notes"
"""


def manifest(**keys):
    return json.dumps(AMADEUS_MANIFEST | {"schema": "amadeus.extension/v0"} | keys, indent=2)


def folder(root, files=None, **keys):
    return amadeus_package(root, {MANIFEST: json.dumps(keys)} | (files or {}))


def stdio(command="${python}", **fields):
    return {
        "mcp_server": [
            {"id": "s", "contract": "amadeus.mcp-server/v0", "transport": "stdio", "command": command, **fields}
        ]
    }


def http(url="https://example.com/mcp", **fields):
    return {"mcp_server": [{"id": "s", "contract": "amadeus.mcp-server/v0", "transport": "http", "url": url, **fields}]}


def theme(tokens, base="classic", **fields):
    return {"id": "t", "contract": "amadeus.ui.theme/v0", "base": base, "tokens": tokens, **fields}


def archive(path, members, compression=zipfile.ZIP_DEFLATED):
    """`members` maps names or `ZipInfo`s to contents. One whose content is None is left out."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", compression) as written, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a repeated name is the point of some tests
        for name, content in members.items():
            if content is not None:
                written.writestr(name, content)
    return path


def member(name, mode=0o100644):
    info = zipfile.ZipInfo()
    info.filename, info.external_attr = name, mode << 16  # set afterwards, so that no system tidies the name
    return info


def wheel_members(**keys):
    return {
        f"notes/{MANIFEST}": manifest(**keys),
        "notes/__init__.py": "extension = object()\n",
        "notes/skills/notes/SKILL.md": SKILL,
        f"{INFO}/METADATA": METADATA,
        f"{INFO}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{INFO}/entry_points.txt": ENTRY_POINTS,
        f"{INFO}/RECORD": "",
    }


def wheel(root, members=None, name=WHEEL_NAME, **keys):
    return archive(root / name, wheel_members(**keys) | (members or {}))


def plain_zip(root, members=None, inside="", **keys):
    own = {f"{inside}{MANIFEST}": manifest(**keys), f"{inside}skills/notes/SKILL.md": SKILL}
    return archive(root / "notes.zip", own | (members or {}))


def project(root, pyproject=PYPROJECT, inside="src/notes", **keys):
    own = {MANIFEST: manifest(**keys), "__init__.py": "extension = object()\n", "skills/notes/SKILL.md": SKILL}
    return write_files(root, {"pyproject.toml": pyproject} | {f"{inside}/{name}": text for name, text in own.items()})


def patch_directory(path, name, offset, layout, value):
    """Overwrite one field of a member's entry in the central directory."""
    data = bytearray(path.read_bytes())
    struct.pack_into(layout, data, data.rindex(name.encode()) - 46 + offset, value)
    path.write_bytes(data)
    return path


def png_chunk(name, content):
    return struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))


def png(width=2, height=2, rows=None, colour_type=0, interlace=0):
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, colour_type, 0, 0, interlace))
    pixels = zlib.compress(bytes((width + 1) * height) if rows is None else rows)
    return b"\x89PNG\r\n\x1a\n" + header + png_chunk(b"IDAT", pixels) + png_chunk(b"IEND", b"")


def findings(path, profile="runtime"):
    return list(validate(path, profile=profile).findings)


def verdicts(path, profile="runtime"):
    """Each finding's rule, with its severity unless that is `error`."""
    return [f.rule if f.severity == "error" else f"{f.severity} {f.rule}" for f in findings(path, profile)]


def codes(path):
    return sorted(finding.upstream_code for finding in findings(path, "reference"))


def only(path, profile="runtime"):
    found = findings(path, profile)
    assert len(found) == 1, [finding.message for finding in found]
    return found[0]
