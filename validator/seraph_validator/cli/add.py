"""Add a working contribution to a package, with the permissions that it needs. It never overwrites."""

from argparse import ArgumentParser, Namespace

from seraph_validator.cli.common import one_path, show
from seraph_validator.cli.new import list_types
from seraph_validator.commands.add import find_package, plan, write
from seraph_validator.core.files import join
from seraph_validator.core.wording import printable


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("type", metavar="TYPE", help="the type of contribution, such as skill")
    add("name", metavar="NAME", help="its name, such as meeting-notes")
    add("--package", type=one_path, metavar="DIR", help="the package's folder (default: the one that you are in)")
    parser.epilog = f"{list_types()} The singular and the plural both work."


def execute(arguments: Namespace) -> int:
    planned = plan(find_package(arguments.package), arguments.type, arguments.name)
    write(planned)
    lines = [f"created  {join(planned.root, name)}" for name in planned.files]
    lines += [f"edited   {file}: {text}" for file, text in planned.changes]
    show("".join(f"{printable(line)}\n" for line in (*lines, *planned.notes)))
    return 0
