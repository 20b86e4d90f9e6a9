"""Reads the test vectors, and writes one out as a package. `vectors/README.md` describes their format."""

import base64
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

DIALECTS = ("seraph", "amadeus")
DEFAULT_SERAPH_RELEASE = "2026.6.30"
"""What a vector holds for unless it or its file says otherwise."""


@dataclass(frozen=True, eq=False)
class Vector:
    """A small package, with the verdict of its format's own validator."""

    dialect: str
    subject: str
    """The name of its file, without folders or suffix."""
    name: str
    optional: bool
    comment: str
    valid: bool
    crash: bool
    codes: frozenset[str]
    """The issue codes, and Seraph's load phases."""
    seraph_releases: tuple[str, ...]
    files: Mapping[str, bytes]
    symlinks: Mapping[str, str]

    def holds_for(self, seraph_release: str) -> bool:
        return self.dialect != "seraph" or seraph_release in self.seraph_releases

    def write(self, folder: Path) -> Path:
        folder.mkdir(parents=True)
        for name in (*self.files, *self.symlinks):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (folder / name).write_bytes(content)
        for name, target in self.symlinks.items():
            (folder / name).symlink_to(target)
        return folder


def vectors_folder() -> Path:
    """A wheel holds the vectors beside this module. A clone, and so an editable install, has them at its top."""
    here = Path(__file__).resolve().parent
    return here / "vectors" if (here / "vectors").is_dir() else here.parents[2] / "vectors"


@cache
def load_vectors(dialect: str) -> tuple[Vector, ...]:
    files = sorted((vectors_folder() / dialect).rglob("*.json"))
    return tuple(vector for file in files for vector in read_vectors(file, dialect))


def read_vectors(file: Path, dialect: str) -> Iterator[Vector]:
    data = json.loads(file.read_bytes())
    if isinstance(data, list):
        data = {"seraph_releases": [DEFAULT_SERAPH_RELEASE], "cases": data}
    for case in data["cases"]:
        files = {name: text.encode() for name, text in case["files"].items()}
        files |= {name: base64.b64decode(text) for name, text in case.get("files_base64", {}).items()}
        yield Vector(
            dialect=dialect,
            subject=file.stem,
            name=case["description"],
            optional=file.parent.name == "optional",
            comment=case.get("comment", ""),
            valid=case["valid"],
            crash=case.get("crash", False),
            codes=frozenset((*case.get("codes", ()), *case.get("load_phases", ()))),
            seraph_releases=tuple(case.get("seraph_releases", data["seraph_releases"])),
            files=files,
            symlinks=case.get("symlinks", {}),
        )


def seraph_releases() -> list[str]:
    """The releases for which there are vectors."""
    return list(dict.fromkeys(release for vector in load_vectors("seraph") for release in vector.seraph_releases))
