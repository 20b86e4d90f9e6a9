"""Rules for Amadeus themes and icons."""

from seraph_validator.dialects.amadeus.rules import amadeus_rule, manifest, theme

_CONTRACT = "Amadeus theme contract; observed in the experimental Host"

UNKNOWN_TOKEN = amadeus_rule(
    "unknown-token",
    "error",
    "A theme sets a token that does not exist",
    "A theme may set 23 colours and 2 fonts, and nothing else.",
    "Amadeus theme contract; its validator's code T1.unknown_token",
    theme({"--txet": "#202124"}),
)
THEME_LITERAL = amadeus_rule(
    "theme-literal",
    "error",
    "A colour or font is not a literal that a theme may use",
    "A colour is `#` with hex digits, `rgb()` or `hsl()`, without keywords or variables. A font is one family's name.",
    "Amadeus theme contract; its validator's code T2.css_input",
    theme({"--text": "black"}),
)
TRANSLUCENT_SURFACE = amadeus_rule(
    "translucent-surface",
    "error",
    "A theme's surface is not opaque",
    "`--surface` and `--surface-alt` must hide what lies behind them. Only `--bg` may let a picture through.",
    _CONTRACT,
    theme({"--surface": "#FFFFFF80"}),
)
WRONG_BASE = amadeus_rule(
    "wrong-base",
    "error",
    "A theme is dark on the light base, or light on the dark one",
    "The status colours are fixed for each base, so `classic` must stay light and `wallpaper-slice` dark.",
    _CONTRACT,
    theme({"--bg": "#101010", "--surface": "#181818", "--surface-alt": "#202020"}),
)
LOW_CONTRAST = amadeus_rule(
    "low-contrast",
    "error",
    "A theme's text is not readable on one of its backgrounds",
    "A Host refuses a theme unless text reaches 4.5:1, and muted text 3:1, on the page, both surfaces and every fill "
    "over them, with any picture behind. Neither base passes unchanged. The suggested colours pass when all are "
    "taken.",
    _CONTRACT,
    theme({"--text": "#999999"}),
)
BAD_IMAGE = amadeus_rule(
    "bad-image",
    "error",
    "An icon or background cannot be shown",
    "It must be a whole PNG or JPEG file with the matching suffix. An icon may have 1 MiB and 1024 pixels a side, a "
    "background 8 MiB and 4096.",
    "Amadeus specification; its validator's codes P4.theme_image and P5.package_icon",
    manifest(icon="icon.svg"),
)
