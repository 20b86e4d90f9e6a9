"""Scaffold a package that passes `validate --strict`, with exactly the permissions it needs. It never overwrites."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import PurePath

from seraph_validator import dialects
from seraph_validator.cli.common import show, wants_colour
from seraph_validator.commands.new import create_package, errors_caused_above, scaffold
from seraph_validator.core.wording import printable
from seraph_validator.dialects import DEFAULT_DIALECT, DIALECTS
from seraph_validator.dialects.scaffolding import Identity
from seraph_validator.options import Options
from seraph_validator.pipeline import validate_targets
from seraph_validator.reporters import text
from seraph_validator.results import Report


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add_identity(parser)
    add("--with", dest="types", action="append", default=[], metavar="TYPE", help="a type to start with; repeatable")
    add("--trust", choices=("local", "bundled", "verified"), help="Seraph's `trust` field (default: local)")
    parser.epilog = f"{list_types()} The default is one skill; `--with all` gives every type."


def list_types() -> str:
    types = {each.title: ", ".join(dialects.load(name).starter_types) for name, each in DIALECTS.items()}
    return " ".join(f"{title} types: {names}." for title, names in types.items() if names)


def add_identity(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", metavar="DIR", help="the new package's folder")
    add("--id", required=True, help="the package's id, such as acme.notes")
    add("--name", required=True, help="the name that people see")
    add("--publisher", metavar="NAME", help="who publishes it (default: taken from the id)")
    add("--dialect", choices=tuple(DIALECTS), default=DEFAULT_DIALECT, help="the package format (default: %(default)s)")
    add("--wheel", action="store_true", help="for Amadeus: a project that builds a wheel, even without code")


def execute(arguments: Namespace) -> int:
    dialect = arguments.dialect
    words = [word.strip() for option in arguments.types for word in option.split(",")]
    types = [key for word in words for key in (dialects.load(dialect).starter_types if word == "all" else [word])]
    options = {name: value for name in ("trust", "wheel") if (value := getattr(arguments, name))}
    files, notes = scaffold(dialect, Identity.of(arguments.id, arguments.name, arguments.publisher), types, **options)
    create_package(arguments.folder, files)
    print_created(arguments.folder, files)
    show("".join(f"{note}\n" for note in notes))
    print_verdict(arguments.folder, files, dialect)
    return 0


def print_created(folder: str, names: Iterable[str]) -> None:
    """The manifest, which is written last, and then the rest."""
    *others, manifest = (printable(PurePath(folder, name).as_posix()) for name in names)
    show("\n  - ".join([f"Created {manifest}", *others]) + "\n")


def print_verdict(folder: str, names: Iterable[str], dialect: str) -> None:
    """Validate the package that was just written, and any that holds it, but no other that the folder may hold."""
    *_, manifest = names
    root = PurePath(folder, manifest).parent.as_posix()
    packages = validate_targets([root], Options(dialect=dialect)).packages
    report = Report(tuple(package for package in packages if package.path == root))
    errors = errors_caused_above(folder)
    for error in errors:
        show(f"\nIt lies inside another package, and breaks that one: {printable(f'{error.message}; {error.hint}')}.\n")
    if any(report.findings):
        print("\n" + text.render(report, colour=wants_colour()), end="")
    elif not errors:
        print("\nIt passes `seraph-kit validate --strict`.")
