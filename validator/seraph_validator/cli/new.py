"""Scaffold a package that passes `validate --strict`, with exactly the permissions it needs. It never overwrites."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING

from seraph_validator.authoring.creating import create_package
from seraph_validator.authoring.scaffold import STARTERS, scaffold
from seraph_validator.cli.common import show, wants_colour
from seraph_validator.engine.wording import printable
from seraph_validator.options import Options, UsageError
from seraph_validator.reporters import text
from seraph_validator.results import Report
from seraph_validator.run import validate_targets

if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace
    from collections.abc import Iterable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_identity(parser)
    add("--with", dest="types", action="append", default=[], metavar="TYPE", help="a type to start with; repeatable")
    add("--dialect", choices=tuple(STARTERS), default="seraph", help="the package format (default: seraph)")
    add("--trust", choices=("local", "bundled", "verified"), help="Seraph's `trust` field (default: local)")
    add("--wheel", action="store_true", help="for Amadeus: a project that builds a wheel, even without code")
    parser.epilog = " ".join(f"{name.title()} types: {', '.join(types)}." for name, types in STARTERS.items())
    parser.epilog += " The default is one skill; `--with all` gives every type."


def add_identity(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="the new package's folder")
    add("--id", required=True, help="the package's id, such as acme.notes")
    add("--name", required=True, help="the name that people see")
    add("--publisher", metavar="NAME", help="who publishes it (default: taken from the id)")


def execute(arguments: Namespace) -> int:
    dialect = arguments.dialect
    if arguments.trust and dialect != "seraph":
        raise UsageError("only Seraph packages have --trust: leave it out")
    if arguments.wheel and dialect != "amadeus":
        raise UsageError("only Amadeus packages are wheels: add `--dialect amadeus`, or leave out --wheel")
    words = [word.strip() for option in arguments.types for word in option.split(",")]
    types = [key for word in words for key in (STARTERS[dialect] if word == "all" else [word])]
    trust = arguments.trust or "local"
    files = scaffold(
        arguments.id,
        arguments.name,
        types,
        dialect=dialect,
        publisher=arguments.publisher,
        trust=trust,
        wheel=arguments.wheel,
    )
    create_package(arguments.folder, files)
    print_created(arguments.folder, files)
    if trust == "verified":
        print("The signature matches these files. After an edit, `seraph-kit inspect` gives the new digest.")
    if dialect == "amadeus":
        how = "build one with `python -m build --wheel`" if "pyproject.toml" in files else "`--wheel` scaffolds one"
        print(f"The experimental Amadeus Host installs only wheels: {how}.")
    print_verdict(arguments.folder, files, dialect)
    return 0


def print_created(folder: str, names: Iterable[str]) -> None:
    """The manifest, which is written last, and then the rest."""
    *others, manifest = (printable(PurePath(folder, name).as_posix()) for name in names)
    show("\n  - ".join([f"Created {manifest}", *others]) + "\n")


def print_verdict(folder: str, names: Iterable[str], dialect: str) -> None:
    """Validate the package that was just written, and no other that the folder may hold."""
    *_, manifest = names
    root = PurePath(folder, manifest).parent.as_posix()
    packages = validate_targets([root], Options(dialect=dialect)).packages
    report = Report(tuple(package for package in packages if package.path == root))
    if any(report.findings):
        print("\n" + text.render(report, colour=wants_colour()), end="")
    else:
        print("\nIt passes `seraph-kit validate --strict`.")
