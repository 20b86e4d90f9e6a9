"""Run the manifest schemas in Ajv and in `jsonschema`, and compare their verdicts.

    python -m benchmarks.ajv.compare [PATH ...]

A PATH is a tree of packages, or a folder of the test vectors. The default is all the vectors and the
examples. Every manifest is also tried with an awkward character added to each of its texts in turn, since that is
where Python's and JavaScript's patterns differ. Needs Node.js and npm; Ajv is installed in a temporary folder.
"""

from __future__ import annotations

import argparse
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from jsonschema import Draft202012Validator
from tqdm import tqdm

import seraph_schema
from seraph_conformance.validator.vector_files import read_vectors
from seraph_validator.dialects import DIALECTS
from seraph_validator.dialects.amadeus.model.manifest import schema_name
from seraph_validator.dialects.seraph.reading.manifest import is_format_2

AJV = "ajv@8.20.0"
HERE = Path(__file__).parent
VECTORS = Path(__file__).resolve().parents[2] / "vectors"
DIALECT_OF = {name: dialect for dialect, markers in DIALECTS.items() for name in markers.manifests}
AWKWARD = ("\n", "\r", "\x1c", "\x85", "\xa0", "\u2028", "\ufeff", "\u0661", "\u212a", "\U0001f600")


class Instance(NamedTuple):
    source: str
    schema: str
    value: Any


def manifests(path: Path) -> Iterator[tuple[str, str, bytes]]:
    """Source, dialect and content."""
    for file in filter(Path.is_file, sorted(path.rglob("*"))):
        if file.name in DIALECT_OF:
            yield str(file), DIALECT_OF[file.name], file.read_bytes()
        elif file.suffix == ".json" and file.resolve().is_relative_to(VECTORS):
            for vector in read_vectors(file, file.resolve().relative_to(VECTORS).parts[0]):
                for name, content in vector.files.items():
                    if dialect := DIALECT_OF.get(name.rpartition("/")[2]):
                        yield f"{file}: {vector.name}", dialect, content


def parse(source: str, dialect: str, content: bytes) -> Instance | None:
    """None for what JSON cannot express, such as a syntax error, NaN or a YAML date."""
    try:
        value = json.loads(content) if dialect == "amadeus" else yaml.safe_load(content)
        value = json.loads(json.dumps(value, allow_nan=False))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError, yaml.YAMLError):
        return None
    if dialect == "seraph":
        return Instance(source, "seraph/manifest-v2" if is_format_2(value) else "seraph/manifest", value)
    return Instance(source, schema_name(value) or "amadeus/manifest-v1", value)


def variations(value: Any, seen: set[object], route: tuple[str, ...] = ()) -> Iterator[Any]:
    """`value` with one text or key changed. A place is varied only in the first manifest that has it."""
    if isinstance(value, str) and route not in seen:
        seen.add(route)
        for character, at in itertools.product(AWKWARD, {0, len(value) // 2, len(value)}):
            yield value[:at] + character + value[at:]
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in variations(item, seen, route))
    elif isinstance(value, dict):
        for key, item in value.items():
            others = {name: value[name] for name in value if name != key}
            yield from (others | {new: item} for new in variations(key, seen, (*route, "{key}")))
            yield from (others | {key: new} for new in variations(item, seen, (*route, key)))


def ajv_verdicts(instances: list[Instance]) -> list[bool]:
    npm, node = shutil.which("npm"), shutil.which("node")
    if not npm or not node:
        sys.exit("this comparison needs `node` and `npm` on the PATH")
    schemas = {name: seraph_schema.load(name) for name in seraph_schema.names()}
    request = json.dumps({"schemas": schemas, "instances": [instance[1:] for instance in instances]})
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--silent", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run([npm, "install", *flags, "--prefix", folder, AJV], check=True)
        variables = os.environ | {"NODE_PATH": str(Path(folder, "node_modules"))}
        done = subprocess.run(
            [node, HERE / "verdicts.js"], input=request, env=variables, stdout=subprocess.PIPE, text=True, check=True
        )
    verdicts: list[bool] = json.loads(done.stdout)
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[VECTORS, VECTORS.parent / "examples"], metavar="PATH")
    parsed = [parse(*found) for path in parser.parse_args().paths for found in manifests(path)]
    originals = [instance for instance in parsed if instance]
    if not originals:
        parser.error("no manifest was found")
    validators = {name: Draft202012Validator(seraph_schema.load(name)) for name in {i.schema for i in originals}}
    instances = list(originals)
    seen: dict[str, set[object]] = {name: set() for name in validators}
    for source, schema, value in originals:
        if validators[schema].is_valid(value):
            instances += [Instance(f"{source}, varied", schema, new) for new in variations(value, seen[schema])]

    outcomes: Counter[str] = Counter()
    for instance, by_ajv in zip(tqdm(instances, disable=None, leave=False), ajv_verdicts(instances), strict=True):
        agree = by_ajv == validators[instance.schema].is_valid(instance.value)
        outcomes["differ" if not agree else "valid" if by_ajv else "invalid"] += 1
        if not agree:
            print(f"only {'Ajv' if by_ajv else 'jsonschema'} accepts {instance.source}: {json.dumps(instance.value)}")
    dialects = Counter(instance.schema.partition("/")[0] for instance in originals)
    print(f"manifests: {dialects['seraph']} Seraph, {dialects['amadeus']} Amadeus")
    print(f"left out, as they are not JSON values: {len(parsed) - len(originals)}")
    print(f"variations: {len(instances) - len(originals)}")
    print(f"valid in both: {outcomes['valid']}; invalid in both: {outcomes['invalid']}; differ: {outcomes['differ']}")
    return 1 if outcomes["differ"] else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"{Path(error.cmd[0]).name} failed with exit status {error.returncode}, so nothing was compared")
