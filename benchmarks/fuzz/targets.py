"""One function for each of our own readers. Each takes bytes, and raises only if it has found a bug."""

import io
import os
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

from seraph_conformance.amadeus_protocol import wire
from seraph_validator import validate
from seraph_validator.dialects.amadeus.model import templates as amadeus_templates
from seraph_validator.dialects.amadeus.themes import colours
from seraph_validator.dialects.amadeus.themes import image_formats as images
from seraph_validator.dialects.seraph.model import cron
from seraph_validator.dialects.seraph.model import templates as seraph_templates
from tests.validator.core import oracles

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SCRATCH = tempfile.TemporaryDirectory()


def _text(data):
    return data.decode("utf-8", "ignore")


def yaml(data):
    oracles.yaml_agrees_with_pyyaml(_text(data))


def front_matter(data):
    oracles.front_matter_agrees_with_lines(_text(data))
    _validate_file("workflows/fuzzed.md", data)


def json(data):
    oracles.json_agrees_with_python(_text(data))


def templates(data):
    text = _text(data)
    for placeholder in seraph_templates.placeholders(text):
        assert text[placeholder.start : placeholder.end] == placeholder.text
        assert all(placeholder.path)
    for variable in amadeus_templates.variables(text):
        assert text[variable.start : variable.end] == f"${{{variable.name}}}"
    with suppress(ValueError):
        amadeus_templates.expand(text, package="p", data="d", python="y", config={"key": "${data}"})
    cron.cron_error(text)


def colour(data):
    with suppress(colours.LiteralError):
        colours.parse_font(_text(data))
    with suppress(images.ImageError):
        images.measure(data, 4096)
    with suppress(colours.LiteralError):
        parsed = colours.parse_colour(_text(data))
        assert all(0 <= round(channel) <= 255 for channel in parsed[:3])
        assert 0 <= parsed.alpha <= 1


def archive(data):
    path = Path(SCRATCH.name, "fuzzed-1.0.0-py3-none-any.whl" if len(data) % 2 else "fuzzed.zip")
    path.write_bytes(data)
    _require_verdict(path, "amadeus-catalog")


def runner_line(data):
    line = wire.parse_line(data + b"\n")
    assert line.message is not None or line.errors


def _validate_file(name, data):
    root = Path(SCRATCH.name, "package")
    if not root.exists():
        (root / name).parent.mkdir(parents=True)
        manifest = (EXAMPLES / "seraph/research-pack/manifest.yaml").read_text(encoding="utf-8")
        (root / "manifest.yaml").write_text(f"{manifest}\ncontributes: {{workflows: [{name}]}}\n", encoding="utf-8")
    (root / name).write_bytes(data)
    _require_verdict(root, "runtime")


def _require_verdict(path, profile):
    crashes = [finding.message for finding in validate(path, profile).findings if finding.rule == "internal-error"]
    assert not crashes, crashes


def _files(pattern):
    return [path.read_bytes() for path in sorted(EXAMPLES.rglob(pattern))]


def _archives():
    for manifest in sorted(EXAMPLES.glob("amadeus/**/amadeus-extension.json")):
        for prefix, comment in (("", b""), ("", b"x"), ("pack/", b""), ("pack/", b"x")):
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED if comment else zipfile.ZIP_STORED) as output:
                output.comment = comment
                for file in sorted(manifest.parent.rglob("*.[jm]*")):
                    output.write(file, prefix + os.path.relpath(file, manifest.parent))
                if prefix:
                    output.writestr(
                        "pack-1.0.0.dist-info/METADATA", "Name: pack\nVersion: 1.0.0\nRequires-Dist: a>=1\n"
                    )
                    output.writestr("pack-1.0.0.dist-info/entry_points.txt", "[amadeus.extensions]\na.b = pack\n")
            yield buffer.getvalue()


# Each target, with a function that gives its first inputs.
TARGETS = {
    "yaml": (
        yaml,
        lambda: [*_files("*.yaml"), b"a: &x {b: [1, 0x1f, 2026-01-01]}\nc: {<<: *x}\nd: !!set {e}\nf: |+\n g\n"],
    ),
    "front-matter": (front_matter, lambda: _files("*.md")),
    "json": (json, lambda: [*_files("*.json"), b'[NaN, -1e9, "\\ud83d\\ude00", null]']),
    "templates": (templates, lambda: [b"{{ steps.a.result }} ${config.key}/${data}", b"*/5 0-6 1,2 jan mon-fri"]),
    "colours": (colour, lambda: [b"#12345678", b"rgb(1 2% 3 / .5)", b"hsla(1deg, 2%, 3%, 4%)", *_files("*.png")]),
    "archives": (archive, _archives),
    "runner-lines": (runner_line, lambda: [b'{"jsonrpc":"2.0","id":1,"method":"a","params":{},"error":{"code":1}}']),
}
