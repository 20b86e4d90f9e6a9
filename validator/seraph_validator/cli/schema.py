"""Print one of the JSON Schemas. Without a name, list them all."""

import json
from argparse import ArgumentParser, Namespace

import seraph_schema
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote, series
from seraph_validator.options import UsageError


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="such as seraph/manifest, or its last part if unique")
    parser.add_argument("--path", action="store_true", help="print where the schema's file is, instead")


def execute(arguments: Namespace) -> int:
    names = seraph_schema.names()
    if arguments.name is None:
        width = max(map(len, names))
        for name in names:
            about = seraph_schema.path(name) if arguments.path else seraph_schema.load(name)["title"]
            print(f"{name:<{width}}  {about}")
    else:
        name = _find(arguments.name, names)
        print(seraph_schema.path(name) if arguments.path else json.dumps(seraph_schema.load(name), indent=2))
    return 0


def _find(wanted: str, names: list[str]) -> str:
    plain = wanted.removesuffix(".json").removesuffix(".schema").replace("_", "-")
    matches = [name for name in names if plain in (name, name.replace("/", "-"), name.partition("/")[2])]
    if len(matches) == 1:
        return matches[0]
    if partial := matches or [name for name in names if plain in name]:
        raise UsageError(f"{quote(wanted)} does not name one schema; use {series(partial)}")
    raise UsageError(
        f"{quote(wanted)} is not a schema; {Vocabulary(names).hint(plain, '`seraph-kit schema` lists them')}"
    )
