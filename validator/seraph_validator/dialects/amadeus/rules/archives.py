"""Rules for ZIPs and wheels, and for the source projects that wheels are built from."""

from seraph_validator.dialects.amadeus.rules import amadeus_rule

_WHEEL_CHECK = "The experimental Amadeus Host's wheel check"
_SPECIFIED = "Amadeus specification; the experimental Host's wheel check"
_PIP = "Observed in the experimental Amadeus Host's installer, and in pip 25.0"
_BACK_ENDS = "Observed in setuptools, hatchling, flit, poetry-core and uv"
_WHEEL_FORMAT = "Python's wheel format"

DAMAGED_ARCHIVE = amadeus_rule(
    "damaged-archive",
    "error",
    "An archive is truncated, corrupt or not a ZIP",
    "Every member is read to its end, and compared with the size and checksum that the archive declares for it.",
    "The ZIP format",
    "A wheel whose download stopped halfway.",
)
UNREADABLE_MEMBER = amadeus_rule(
    "unreadable-member",
    "error",
    "An archive is encrypted, or compressed in an unusual way",
    "A Host has no password, and only stored and Deflate members can be read by every installer.",
    _WHEEL_CHECK,
    "A ZIP with a password.",
)
UNSAFE_MEMBER = amadeus_rule(
    "unsafe-member",
    "error",
    "An archive's member cannot be unpacked safely",
    "Names are relative, use `/`, and mean the same on Windows. Members are files and folders. A wheel holds no "
    "`.pth` file, which Python would run at start-up.",
    _SPECIFIED,
    "A member named `../notes.txt`.",
)
MEMBER_CLASH = amadeus_rule(
    "member-clash",
    "error",
    "Two members of an archive unpack to the same place",
    "One would replace the other, at least on Windows and macOS, so what was checked need not be what is used.",
    _WHEEL_CHECK,
    "A wheel with both `notes/Data.txt` and `notes/data.txt`.",
)
ARCHIVE_LAYOUT = amadeus_rule(
    "archive-layout",
    "error",
    "The manifest is not where its form needs it",
    "A wheel has exactly one, directly inside a top-level import package. A ZIP has it at the root, and is only for "
    "the runtime `none`; a ZIP of just the package's folder gets a warning.",
    _SPECIFIED,
    "A wheel with `src/notes/amadeus-extension.json`.",
)
ENTRY_OUTSIDE_PACKAGE = amadeus_rule(
    "entry-outside-package",
    "error",
    "The entry is not in the import package that holds the manifest",
    "The first part of `runtime.entry` must be the name of the manifest's folder. For a bare folder in the default "
    "profile, this is a warning.",
    _SPECIFIED,
    "`notes/amadeus-extension.json` with the entry `voice:extension`.",
)
ENTRY_POINT = amadeus_rule(
    "entry-point",
    "error",
    "The entry point does not lead to the manifest",
    "The group `amadeus.extensions` has one entry. Its name is the package's id, and its value is the import package, "
    "with no attribute.",
    _SPECIFIED,
    'A project without `[project.entry-points."amadeus.extensions"]`.',
)
VERSION_MISMATCH = amadeus_rule(
    "version-mismatch",
    "error",
    "The wheel and the manifest have different versions",
    "A Host compares them as text, so even `1.0` and `1.0.0` differ.",
    _WHEEL_CHECK,
    "A project whose version was raised in `pyproject.toml` alone.",
)
WHEEL_METADATA = amadeus_rule(
    "wheel-metadata",
    "error",
    "A wheel's metadata is missing or malformed",
    "A wheel has one `.dist-info` folder, whose `METADATA` gives a name and a version. With the runtime `python`, pip "
    "also needs that folder at the top and named after the distribution, with `WHEEL` of format 1 and `RECORD`.",
    _WHEEL_CHECK,
    "A ZIP of a package's folder, renamed to `.whl`.",
)
WHEEL_DEPENDENCY = amadeus_rule(
    "wheel-dependency",
    "error",
    "A dependency is one that a Host refuses",
    "Each requirement must parse. One on the SDK must admit the Host's own copy, 0.1.0. A package whose runtime is "
    "`none` has none at all.",
    _WHEEL_CHECK,
    "A wheel that requires `amadeus-extension-sdk>=1`.",
)
PYTHON_MISMATCH = amadeus_rule(
    "python-mismatch",
    "warning",
    "The wheel excludes a Python that the manifest admits",
    "The Host's check reads only the manifest, and pip then refuses the wheel. Under the Amadeus profiles this is an "
    "error.",
    _WHEEL_FORMAT,
    '`requires-python = ">=3.13"` beside a manifest that says `>=3.10`.',
)
WHEEL_FILE_NAME = amadeus_rule(
    "wheel-file-name",
    "error",
    "A wheel's file name is malformed, or does not match its metadata",
    "pip, which installs a package whose runtime is `python`, reads the distribution and its tags from the file's "
    "name. Another version there is a warning, and an error for the catalog.",
    _PIP,
    "A wheel that a browser saved as `notes-1.0.0-py3-none-any (1).whl`.",
)
WHEEL_TAGS = amadeus_rule(
    "wheel-tags",
    "error",
    "A wheel is not for the experimental Host's Python or system",
    "pip refuses a wheel whose tags do not fit CPython 3.12 on 64-bit Windows. By default this is a warning.",
    _PIP,
    "A wheel named `notes-1.0.0-cp312-cp312-manylinux2014_x86_64.whl`.",
    "amadeus-host",
)
TAKEN_NAME = amadeus_rule(
    "taken-name",
    "error",
    "An import package has a name that the Host's Python has already",
    "pip skips a folder named `pip` or `amadeus_extension`, and Python looks in its standard library first. Where "
    "nothing is started by that name, this is a warning.",
    _PIP,
    "A voice whose import package is `wave`.",
)
SHADOWING_MODULE = amadeus_rule(
    "shadowing-module",
    "warning",
    "A wheel installs a module that runs unasked, or is never used",
    "`sitecustomize` changes how every process of the package starts. A copy of the SDK or of pip is skipped. Members "
    "under `.data` count where pip puts them.",
    _WHEEL_CHECK,
    "A wheel with `sitecustomize.py`.",
)
INVALID_PROJECT = amadeus_rule(
    "invalid-project",
    "error",
    "No wheel can be built from `pyproject.toml`",
    "The file is not TOML, gives no usable name or version, or leaves the back end without a package.",
    "Python's `pyproject.toml` specification",
    "A `[project]` table without `version`.",
)
MANIFEST_NOT_PACKED = amadeus_rule(
    "manifest-not-packed",
    "error",
    "The build will leave the manifest out of the wheel",
    "setuptools packs only Python files, unless package data is declared. Any back end can be told to exclude files.",
    _BACK_ENDS,
    "A setuptools project without `[tool.setuptools.package-data]`.",
)
FILE_NOT_PACKED = amadeus_rule(
    "file-not-packed",
    "error",
    "The build will leave out a file that the package needs",
    "The file is in the project, and the back end's settings or `.gitignore` keep it out of the wheel. This is a "
    "warning where the missing file would be one.",
    _BACK_ENDS,
    "A setuptools project with a skill, whose package data is `*.json`.",
)
