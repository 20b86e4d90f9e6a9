"""One more contribution for an Amadeus package, made from the starters of a new one."""

import ast
import json
import keyword
import os
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from seraph_validator.core.files import join
from seraph_validator.core.parsing import yaml_writer
from seraph_validator.core.parsing.text import Text, decode
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.code.modules import module_file
from seraph_validator.dialects.amadeus.model.kinds import KINDS, STARTER_KINDS, Starter
from seraph_validator.dialects.amadeus.model.package import AmadeusPackage
from seraph_validator.dialects.amadeus.model.templates import PACKAGE_PREFIX
from seraph_validator.dialects.amadeus.scaffold import PYTHON_RUNTIME, init_module
from seraph_validator.dialects.scaffolding import Addition, fill_starter
from seraph_validator.options import UsageError
from seraph_validator.results import Declare, Fix, Replace


def addition(package: AmadeusPackage, type_key: str, name: str) -> Addition:
    kind = STARTER_KINDS[type_key]
    original = KINDS[kind].starters[type_key]
    starter = _renamed(original, name, package)
    contributions = {kind: starter.contribution, **starter.companions}
    _require_free(package, starter, contributions)
    layout = package.layout
    files = {
        layout.path(path.format(name=name)): fill_starter(__file__, template, name=yaml_writer.scalar(name))
        for path, template in starter.files.items()
    }
    edits: list[Fix] = [
        Declare(layout.manifest, ("contributes", key), (each,), f"listed {quote(each['id'])} in `contributes.{key}`")
        for key, each in contributions.items()
    ]
    edits += _requirements(package, starter.manifest)
    notes = []
    if starter.module:
        values = {"module": _import_name(package), "version": package.manifest["version"]}
        files[layout.path(f"{starter.module}.py")] = fill_starter(__file__, f"{original.module}.py.txt", **values)
        for key, value in PYTHON_RUNTIME.items():
            edits += _runtime(package, key, value)
    if starter.registrations:
        _register(package, starter, files, edits)
    if kind == "context_source" and package.manifest["contributes"].get(kind):
        notes.append("A query does not say which context source it is for, so the one registered first gets them all.")
    return Addition(files, edits, notes)


def _import_name(package: AmadeusPackage) -> str:
    return package.directory.rpartition("/")[2] or os.path.basename(os.path.abspath(package.files.root))


def _renamed(starter: Starter, name: str, package: AmadeusPackage) -> Starter:
    """With its ids, its module and its settings named after `name`, so that a package can have it twice."""
    snake = slug(name, "_")
    ids = {starter.contribution["id"]: name} | {
        each["id"]: f"{name}-{each['id']}" for each in starter.companions.values()
    }
    settings = {key: f"{snake}_{key.partition('_')[2]}" for key in starter.manifest.get("config", ())}
    written = json.dumps(starter.contribution).replace("{name}", name)
    contribution = json.loads(re.sub(r"(?<=\$\{config\.)\w+", lambda match: settings[match[0]], written)) | {"id": name}
    if "args" in contribution:
        # Nothing installs a plain folder, so there the module cannot be found by its name.
        run = (
            ["-m", f"{_import_name(package)}.{snake}"] if package.layout.has_wheel else [f"{PACKAGE_PREFIX}{snake}.py"]
        )
        contribution["args"] = ["-I", *run]
    names = re.compile(rf'"([\w-]+)"|(?<![\w.]){starter.module}(?=\.)')
    config = {"config": {settings[key]: field for key, field in starter.manifest["config"].items()}} if settings else {}
    return starter._replace(
        contribution=contribution,
        module=starter.module and snake,
        registrations=tuple(
            names.sub(lambda match: f'"{ids[match[1]]}"' if match[1] else snake, call) for call in starter.registrations
        ),
        manifest={**starter.manifest, **config},
        companions={key: each | {"id": ids[each["id"]]} for key, each in starter.companions.items()},
    )


def _require_free(package: AmadeusPackage, starter: Starter, contributions: Mapping[str, dict[str, Any]]) -> None:
    wanted = {each["id"] for each in contributions.values()}
    for kind, listed in package.manifest["contributes"].items():
        for each in (each for each in listed if each["id"] in wanted):
            raise UsageError(f"the {KINDS[kind].label} {quote(each['id'])} has that id already: choose another name")
    for key in starter.manifest.get("config", {}).keys() & package.manifest.get("config", {}).keys():
        raise UsageError(f"there is a setting named {quote(key)} already: choose another name")
    module = starter.module
    if module and (keyword.iskeyword(module) or module in sys.stdlib_module_names or module == "extension"):
        raise UsageError(f"{quote(module)} cannot be the name of its Python module: choose another name")
    if module and (found := module_file(package.files, package.directory, [module])):
        raise UsageError(f"{quote(found)} is already the module {quote(module)}: choose another name")


def _requirements(package: AmadeusPackage, wanted: Mapping[str, Any]) -> Iterator[Declare]:
    manifest = package.layout.manifest
    for key, field in wanted.get("config", {}).items():
        yield Declare(manifest, ("config", key), field, f"added the setting {quote(key)}")
    granted = {each["capability"] for each in package.manifest.get("permissions", {}).get("host", ())}
    for request in wanted.get("permissions", {}).get("host", ()):
        if request["capability"] not in granted:
            summary = f"added {quote(request['capability'])} to `permissions.host`"
            yield Declare(manifest, ("permissions", "host"), (request,), summary)


def _runtime(package: AmadeusPackage, key: str, value: str) -> Iterator[Declare]:
    """What the author has chosen stays."""
    if package.manifest["runtime"].get(key, "none") == "none":
        yield Declare(package.layout.manifest, ("runtime", key), value, f"set `runtime.{key}` to {quote(value)}")


def _register(package: AmadeusPackage, starter: Starter, files: dict[str, str], edits: list[Fix]) -> None:
    """Have the package's entry register the starter's handlers, and make an entry if there is none."""
    top = _import_name(package)
    if entry := package.manifest["runtime"].get("entry"):
        module, _, variable = entry.partition(":")
        file = module_file(package.files, package.directory, module.split(".")[1:] or ["__init__"])
        if file is None or not file.endswith(".py"):
            raise UsageError(f"the Python source of the entry {quote(entry)} is not in the package")
        edits += _registering(decode(file, package.files.read(file)), variable, starter, package)
        return
    if not top.isidentifier():
        raise UsageError(
            f"a Host imports code by the name of the manifest's folder, and Python cannot import {quote(top)}\n"
            f"rename the folder to {quote(slug(top, '_'))}, or start a project with `seraph-kit new --wheel`"
        )
    # An `__init__.py` that is there already belongs to its author, and runs for the package's servers too.
    has_init = "__init__.py" in package.files.listing(package.directory)
    files[join(package.directory, "extension.py" if has_init else "__init__.py")] = init_module([starter])
    edits += _runtime(package, "entry", f"{top}.extension:extension" if has_init else f"{top}:extension")


def _registering(source: Text, variable: str, starter: Starter, package: AmadeusPackage) -> Iterator[Replace]:
    try:
        tree = ast.parse(source.content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise UsageError(f"{quote(source.name)} is not Python that this version can read") from None
    nodes, module = list(ast.walk(tree)), starter.module
    if not any(_makes_extension(statement, variable) for statement in tree.body):
        raise UsageError(f"{quote(source.name)} has no `{variable} = Extension()` on which to register a handler")
    bound = {
        getattr(node, "asname", None) or getattr(node, "id", None) or getattr(node, "name", None) for node in nodes
    }
    if module in bound:
        raise UsageError(f"{quote(source.name)} already uses the name {quote(module)}: choose another")
    is_initialized = any(isinstance(node, ast.Attribute) and node.attr == "initialize" for node in nodes)
    if is_initialized and any(call.startswith("initialize(") for call in starter.registrations):
        raise UsageError(f"{quote(source.name)} has an `initialize` handler already, and this would need a second one")
    made = next(statement for statement in tree.body if _makes_extension(statement, variable))
    imports = [
        each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom) and each.lineno < made.lineno
    ]
    is_beside = source.name.rpartition("/")[0] == package.directory
    line = f"from {'.' if is_beside else _import_name(package)} import {module}"
    after = source.line_span((imports[-1] if imports else made).end_lineno or 1)[1]
    summary = f"registered the handlers of {quote(module)}"
    starts_group = not any(isinstance(each, ast.ImportFrom) and each.level for each in imports)
    yield Replace(source.name, after, after, "\n" * (1 + starts_group) + line, summary)
    end = len(source.content.rstrip())
    gap = "\n\n" if isinstance(tree.body[-1], ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) else ""
    yield Replace(
        source.name, end, end, gap + "".join(f"\n{variable}.{call}" for call in starter.registrations), summary
    )


def _makes_extension(statement: ast.stmt, variable: str) -> bool:
    targets = statement.targets if isinstance(statement, ast.Assign) else [getattr(statement, "target", None)]
    is_named = any(isinstance(target, ast.Name) and target.id == variable for target in targets)
    return is_named and isinstance(getattr(statement, "value", None), ast.Call)
