"""Targets for the readers that take one text or one file."""

import io
import os
import re
import tempfile
import zipfile
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from benchmarks.fuzz.packages import EXAMPLES, require_verdict
from seraph_conformance.amadeus_protocol import wire
from seraph_validator import validate
from seraph_validator.core.credentials import detection, masking
from seraph_validator.dialects.amadeus.model import templates as amadeus_templates
from seraph_validator.dialects.amadeus.themes import colours
from seraph_validator.dialects.amadeus.themes import image_formats as images
from seraph_validator.dialects.seraph.model import cron
from seraph_validator.dialects.seraph.model import templates as seraph_templates
from tests.validator.core import oracles
from tests.validator.tokens import ISSUED, NAMED, fill

SCRATCH = tempfile.TemporaryDirectory()


def _text(data):
    return data.decode("utf-8", "ignore")


def yaml(data):
    oracles.yaml_agrees_with_pyyaml(_text(data))


def front_matter(data):
    oracles.front_matter_agrees_with_lines(_text(data))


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
    require_verdict(validate(path, "amadeus-catalog").findings)


def runner_line(data):
    line = wire.parse_line(data + b"\n")
    assert line.message is not None or line.errors


def credentials(data):
    text = _text(data)
    name, _, value = text.partition(":")
    for subject, found in (
        (text, detection.in_text(text)),
        (text, detection.in_address(text)),
        (value, detection.in_header(name, value)),
        (value, detection.in_named_value(name, value)),
    ):
        assert all(subject[each.start : each.end] == each.value for each in found)
    masked, secrets = masking.mask_source(text)
    assert all(new == old or (new == "*" and old not in "\r\n") for old, new in zip(text, masked, strict=True))
    for found in detection.certain_in_text(text):
        assert not masked[found.start : found.end].strip("*\r\n")
        if len(found.value.strip("*")) >= 8:
            assert found.value not in masking.Masker(secrets).mask(f"`{found.value}` is wrong")


def _files(pattern):
    return [path.read_bytes() for path in sorted(EXAMPLES.rglob(pattern))]


def yaml_seeds():
    blocks = [block for text in _files("*.yaml") for block in re.split(rb"(?m)^(?=[a-z])", text)]
    return [*blocks, b"a: &x {b: [1, 0x1f, 2026-01-01]}\nc: {<<: *x}\nd: !!set {e}\nf: |+\n g\n"]


def front_matter_seeds():
    return [b"---\n" + block[:80] + b"\n---\nText\n" for block in yaml_seeds()[::4]]


def json_seeds():
    return [*_files("*.json"), b'[NaN, -1e9, "\\ud83d\\ude00", null]']


def templates_seeds():
    return [b"{{ steps.a.result }} ${config.key}/${data}", b"*/5 0-6 1,2 jan mon-fri"]


def colour_seeds():
    return [b"#12345678", b"rgb(1 2% 3 / .5)", b"hsla(1deg, 2%, 3%, 4%)", *_files("*.png")]


def runner_line_seeds():
    return [b'{"jsonrpc":"2.0","id":1,"method":"a","params":{},"error":{"code":1}}']


def credentials_seeds():
    places = ("token: {}", 'API_KEY="{}"', "Authorization: Bearer {}", "https://me:{0}@example.com/{0}?key={0}")
    shapes = [place.format(shape) for place, shape in zip(cycle(places), ISSUED.values())]
    return [fill(shape).encode() for shape in (*shapes, *NAMED.values())]


def archive_seeds():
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
