import itertools
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from seraph_validator.dialects.amadeus.themes import image_formats as images
from seraph_validator.dialects.amadeus.themes.colour_suggestions import suggest_colours
from seraph_validator.dialects.amadeus.themes.colours import Colour, LiteralError, parse_colour, parse_font
from seraph_validator.dialects.amadeus.themes.palettes import COLOUR_TOKENS, GROUNDS, SURFACES, Pair, Palette
from tests.validator.amadeus.builders import DARK, LIGHT, folder, only, png, png_chunk, theme, verdicts

PASSING = {"classic": LIGHT, "wallpaper-slice": DARK}
PICTURE = {"image": "back.png", "fit": "cover", "dim": 0}
CHANNELS = st.integers(0, 255)
COLOURS = st.builds(Colour, CHANNELS, CHANNELS, CHANNELS, st.sampled_from([1, 1, 0.9, 0.5, 0.1, 0]))


def is_accepted(palette):
    is_readable = all(map(palette.suits_base, GROUNDS)) and not palette.failing(palette.pairs())
    return is_readable and not palette.translucent_surfaces()


@pytest.mark.parametrize(
    ("text", "colour"),
    [
        (" #FfF ", (255, 255, 255, 1)),
        ("#0f08", (0, 255, 0, 136 / 255)),
        ("RGB(1, 2., +.5, 50%)", (1, 2, 0.5, 0.5)),
        ("rgba(100% -0 51 / .25)", (255, 0, 51, 0.25)),
        ("hsl(-240deg 100% 50%)", (0, 255, 0, 1)),
    ],
)
def test_colours(text, colour):
    assert parse_colour(text) == pytest.approx(colour)


@pytest.mark.parametrize(
    "text",
    [
        "red",
        "#12345",
        "#12 34",
        "rgb (0,0,0)",
        "rgb(0,0)",
        "rgb(0,0,0,)",
        "rgb(0 0 0 /)",
        "rgb(0%,0,0)",
        "rgb(1e1 0 0)",
        "rgb(-1 0 0)",
        "rgb(0 0 0 1)",
        "hsl(0 1 1)",
        "hsl(0% 1% 1%)",
        "rgb(nan 0 0)",
    ],
)
def test_what_is_no_colour(text):
    with pytest.raises(LiteralError):
        parse_colour(text)


@given(COLOURS)
def test_a_suggested_colour_reads_back_unchanged(colour):
    assert parse_colour(str(colour)) == colour


def test_fonts():
    assert [parse_font(text) for text in (" 'Noto Sans' ", "微软雅黑", "a" * 128)] == [
        "Noto Sans",
        "微软雅黑",
        "a" * 128,
    ]
    for text in ("a" * 129, "A, B", "'A\"", "''", "A_B", "e\u0301", "A\tB"):
        with pytest.raises(LiteralError):
            parse_font(text)


@pytest.mark.parametrize(
    ("text", "ratio"), [("#000", 21), ("#767676", 4.54), ("#777", 4.48), ("#F00", 4.0), ("#00F", 8.59)]
)
def test_well_known_ratios_on_white(text, ratio):
    palette = Palette.of(theme({"--text": text}))
    assert palette.ratio(Pair("--text", ("--surface",), 4.5)) == pytest.approx(ratio, abs=0.005)


@pytest.mark.parametrize("base", PASSING)
def test_a_base_passes_only_with_some_overrides(base):
    assert not is_accepted(Palette.of(theme({}, base)))
    assert is_accepted(Palette.of(theme(PASSING[base], base)))


@settings(max_examples=40)
@given(COLOURS, COLOURS, st.sampled_from([0, 0.5, 0.9]))
def test_a_pair_holds_only_if_it_does_over_every_picture(page, text, dim):
    pair = Pair("--text", ("--bg",), 3)
    palette = Palette.of(theme({"--bg": str(page), "--text": str(text)}, background=PICTURE | {"dim": dim}))
    shades = [
        [page[c] * page.alpha + share * 255 * (1 - dim) * (1 - page.alpha) for share in (0, 0.3, 0.7, 1)] + [page[c]]
        for c in range(3)
    ]
    flat = palette._replace(dim=None)
    assert palette.holds(pair) <= all(
        flat.with_colour("--bg", Colour(*shade)).holds(pair) for shade in itertools.product(*shades)
    )


@settings(max_examples=25)
@given(
    st.sampled_from(list(PASSING)), st.dictionaries(st.sampled_from(COLOUR_TOKENS), COLOURS, max_size=23), st.booleans()
)
@example("classic", {"--accent": Colour(247, 127, 180), "--accent-hover": Colour(75, 184, 16)}, False)
def test_the_suggestions_pass_when_all_are_taken(base, colours, has_picture):
    tokens = {
        token: str(colour._replace(alpha=1) if token in SURFACES else colour) for token, colour in colours.items()
    }
    more = {"background": PICTURE} if has_picture else {}
    suggested = {
        change.token: str(change.colour) for change in suggest_colours(Palette.of(theme(tokens, base, **more)), tokens)
    }
    assert is_accepted(Palette.of(theme(tokens | suggested, base, **more)))


@settings(max_examples=100)
@given(st.sampled_from(list(PASSING)), st.sampled_from(COLOUR_TOKENS), COLOURS)
def test_one_bad_colour_is_blamed_alone(base, token, colour):
    tokens = PASSING[base] | {token: str(colour._replace(alpha=1) if token in SURFACES else colour)}
    assert len(suggest_colours(Palette.of(theme(tokens, base)), tokens)) <= 1


def test_a_finding_names_the_pair_both_ratios_and_a_colour_that_passes(tmp_path):
    finding = only(folder(tmp_path, contributes={"theme": [theme(LIGHT | {"--text": "#999"})]}))
    assert finding.message == "`--text` on `--pressed` over `--bg` has a contrast of 2.40:1, and needs 4.5:1"
    (suggestion,) = re.findall("#[0-9A-F]{6}", finding.hint)
    assert verdicts(folder(tmp_path, contributes={"theme": [theme(LIGHT | {"--text": suggestion})]})) == []


def test_leaving_every_colour_out_is_one_finding(tmp_path):
    assert "inherited" in only(folder(tmp_path, contributes={"theme": [theme({})]})).message


def jpeg(width=4, height=4):
    def segment(marker, content):
        return bytes([0xFF, marker]) + (len(content) + 2).to_bytes(2, "big") + content

    frame = b"\x08" + height.to_bytes(2, "big") + width.to_bytes(2, "big") + b"\x01\x01\x11\0"
    thumbnail = segment(0xE1, b"Exif\0\0\xff\xd8\xff\xc0\0\x0b\x08\xff\xff\xff\xff\xff\xd9")
    scan = segment(0xDA, b"\x01\x01\0\0\x3f\0") + b"\x12\xff\0\x34\xff\xd0\x56"
    return b"\xff\xd8" + thumbnail + segment(0xDB, bytes(65)) + segment(0xC2, frame) + scan + b"\xff\xd9"


@pytest.mark.parametrize(
    ("data", "size"),
    [
        (png(3, 5), (3, 5)),
        (png(3, 3, rows=bytes(15), interlace=1), (3, 3)),
        (png() + b"trailing bytes", (2, 2)),
        (png()[:33] + png_chunk(b"tEXt", b"a\0b")[:-1] + b"?" + png()[33:], (2, 2)),
        (jpeg(640, 480), (640, 480)),
    ],
    ids=["plain", "interlaced", "trailer", "damaged comment", "jpeg with a thumbnail"],
)
def test_a_sound_image_is_measured(data, size):
    assert images.measure(data, 1024) == size


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (png(rows=bytes(5)), "fewer pixels"),
        (png(3, 3, rows=bytes(14), interlace=1), "fewer pixels"),
        (png(rows=b"\x09" * 6), "damaged"),
        (png(0, 2), "zero"),
        (png(colour_type=3), "palette"),
        (png(colour_type=1), "no valid kind"),
        (png()[:45] + b"?" + png()[46:], "checksum"),
        (png()[:33] + png_chunk(b"IDAT", b"not zlib") + png()[-12:], "damaged"),
        (b"\xff\xd8\xff\xd9", "no picture"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unsound_image_is_refused(data, words):
    with pytest.raises(images.ImageError, match=words):
        images.measure(data, 1024)


@pytest.mark.parametrize("data", [png(), jpeg()], ids=["png", "jpeg"])
def test_an_image_cut_anywhere_is_refused(data):
    for length in range(len(data)):
        with pytest.raises(images.ImageError):
            images.measure(data[:length], 1024)


@pytest.mark.parametrize(
    ("data", "words", "code"),
    [
        (png(1024, 1).ljust(2**20), None, None),
        (png(1024, 1).ljust(2**20 + 1), "1 MiB", "P5.package_icon"),
        (png(1025, 1), "1025 by 1", None),
        (png(2**31 - 1, 2**31 - 1, rows=b""), "pixels", None),
        (jpeg(), "holds JPEG", "P5.package_icon"),
    ],
    ids=["at the limits", "bytes", "pixels", "bomb", "format"],
)
def test_an_icons_limits(data, words, code, tmp_path):
    package = folder(tmp_path, {"icon.png": data}, icon="icon.png")
    if words is None:
        assert verdicts(package) == []
    else:
        assert (words in only(package).message, only(package).upstream_code) == (True, code)


@pytest.mark.parametrize(
    ("data", "expected"),
    [(png(4096, 1).ljust(2**23), []), (png().ljust(2**23 + 1), ["bad-image"]), (png(1, 4097), ["bad-image"])],
    ids=["at the limits", "bytes", "pixels"],
)
def test_a_backgrounds_limits(data, expected, tmp_path):
    assert (
        verdicts(folder(tmp_path, {"back.png": data}, contributes={"theme": [theme(LIGHT, background=PICTURE)]}))
        == expected
    )
