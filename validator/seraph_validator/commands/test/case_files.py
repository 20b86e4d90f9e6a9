"""Saved cases: the files `tests/NAME.yaml` of a package, which follow the schema `kit/workflow-cases`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from seraph_validator import dialects
from seraph_validator.commands.dry_run import Runner
from seraph_validator.commands.dry_run.reports import masked
from seraph_validator.commands.new import create_files, require_room
from seraph_validator.core.context import read_text
from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import Files
from seraph_validator.core.limits import Meter
from seraph_validator.core.parsing.document import Document
from seraph_validator.core.parsing.yaml_reader import read_yaml
from seraph_validator.core.schema import schema_errors
from seraph_validator.core.values import as_list, as_mapping, is_device_name
from seraph_validator.core.wording import kind_of, quote
from seraph_validator.dialects.running import DryRun, RunRequest, Stub
from seraph_validator.options import UsageError

FOLDER = "tests"
_VERSION = 1


class Case(NamedTuple):
    name: str
    line: int
    workflow: str | None
    inputs: Mapping[str, object]
    stubs: Mapping[str, Stub]
    direct: bool
    expect: Mapping[str, Any]


def case_files(files: Files, folder: str = FOLDER) -> list[str]:
    names = (name for name in files.listing(folder) if name.lower().endswith((".yaml", ".yml")))
    return [f"{folder}/{name}" for name in sorted(names) if not name.startswith(".")]


def folders_with_yaml(files: Files) -> list[str]:
    """The subfolders in which an author may have put cases, to no effect."""
    folders = (f"{FOLDER}/{name}" for name, kind in sorted(files.listing(FOLDER).items()) if kind == "folder")
    return [folder for folder in folders if case_files(files, folder)]


def read_cases(files: Files, path: str, meter: Meter | None = None) -> list[Case] | None:
    """None for some other program's YAML. Raises a `ReadError` for a file that cannot be used."""
    document = read_yaml(read_text(files, path, meter or Meter()))
    fields = document.value
    if fields is None:
        raise ReadError(common.MISSING_KEY, document.at(), "the file is empty", "write its cases, or remove it")
    if not _is_meant_as_cases(fields):
        return None
    for diagnostic in _errors(document):
        raise ReadError(diagnostic.rule, diagnostic.place, diagnostic.message, diagnostic.hint)
    return [
        Case(
            case["name"],
            document.text.position(document.at("cases", index, "name").start or 0)[0],
            case.get("workflow"),
            case.get("inputs", {}),
            {step: Stub(**stub) for step, stub in case.get("stubs", {}).items()},
            case.get("direct", False),
            case["expect"],
        )
        for index, case in enumerate(fields["cases"])
    ]


def _is_meant_as_cases(value: object) -> bool:
    """A key of the format gives a file away, and so does a case in a list without the right key above it."""
    fields = as_mapping(value)
    if fields.keys() & {"schema_version", "cases", "expect", "stubs"}:
        return True
    items = (as_mapping(item) for holder in (value, *fields.values()) for item in as_list(holder))
    return any("expect" in item and item.keys() & {"workflow", "inputs", "stubs"} for item in items)


def _errors(document: Document) -> Iterator[Diagnostic]:
    if not isinstance(document.value, dict):
        hint = f"write `schema_version: {_VERSION}` and `cases:` above them"
        yield Diagnostic(common.WRONG_TYPE, document.at(), "the cases stand in a bare list", hint)
        return
    for index, case in enumerate(as_list(document.value.get("cases"))):
        if as_mapping(case).get("expect") == {}:
            hint = "give `result` or `calls`; `refused: []` asks only that the run completes"
            yield Diagnostic(common.INVALID_VALUE, document.at("cases", index, "expect"), "`expect` is empty", hint)
    version = document.value.get("schema_version")
    if type(version) is int and version > _VERSION:
        message = f"these cases have the format {version}, and this seraph-kit reads only {_VERSION}"
        yield Diagnostic(common.INVALID_VALUE, document.at("schema_version"), message, "upgrade seraph-kit")
    yield from (each for each in document.diagnostics if each.is_error)
    yield from (error.diagnostic for error in schema_errors(document, "kit/workflow-cases"))
    # A call from chat and a tool's answer are JSON, which has no dates, and only text as keys.
    for route, _, value in document.scalars():
        if not isinstance(value, str | int | float | None):
            message = f"YAML reads {quote(document.typed(*route))} as {kind_of(value)}"
            yield Diagnostic(common.UNQUOTED_VALUE, document.at(*route), message, "put it in quotes")
        holder = document.value
        for depth, key in enumerate(route, 1):
            if isinstance(holder, dict) and not isinstance(key, str):
                place = document.key_at(*route[:depth])
                yield Diagnostic(
                    common.UNQUOTED_VALUE, place, "YAML does not read this key as text", "put it in quotes"
                )
            holder = holder[key]


def outcome(run: DryRun) -> dict[str, Any]:
    """All that a case can expect of a run."""
    calls = [{"step": call.step, "tool": call.tool, "arguments": call.arguments} for call in run.calls]
    refused = [call.step for call in run.calls if any(problem.is_refusal for problem in call.problems)]
    skipped = [call.step for call in run.calls if call.approval == "swallowed"]
    found: dict[str, Any] = {"calls": calls, "refused": refused, "skipped": skipped}
    if run.failure is None:
        return found | {"result": run.result}
    step = {"step": run.failure.step} if run.failure.step else {}
    return found | {"failure": {"stage": run.failure.stage, **step, "message": run.failure.problem.message}}


def save_case(runner: Runner, name: str, request: RunRequest, run: DryRun) -> Path:
    """Write a run as a new file of one case. Raises `UsageError` rather than overwrite one."""
    name = name.removesuffix(".yaml")
    if not re.fullmatch(r"\w[\w.-]{0,99}", name) or f"{name.lower()}.yaml" in dialects.manifest_names():
        raise UsageError(f"{quote(name)} cannot name a case: use letters, digits and hyphens, and not `manifest`")
    if is_device_name(name):
        raise UsageError(f"{quote(name)} cannot name a case: Windows allows no file of that name")
    expect = {key: value for key, value in outcome(run).items() if value or key not in ("refused", "skipped")}
    # The wording of a failure may change with the kit.
    expect.get("failure", {}).pop("message", None)
    stubs = {
        step: {"returns": s.returns} if s.raises is None else {"raises": s.raises} for step, s in request.stubs.items()
    }
    given = {"direct": request.direct, "inputs": dict(request.inputs), "stubs": stubs}
    case = {"name": name, "workflow": request.workflow, **{key: value for key, value in given.items() if value}}
    fields = {"schema_version": _VERSION, "cases": [case | {"expect": expect}]}
    if masked(fields, runner.masker) != fields:
        raise UsageError(
            "this run holds what looks like a credential, and a case is shipped with its package: not saved"
        )
    root, file = runner.location.root, f"{FOLDER}/{name}.yaml"
    require_room(Path(root), [file], "choose another name")
    create_files(root, {file: to_yaml(fields)})
    return Path(root, file)


class _Dumper(yaml.SafeDumper):
    """Text with several lines is a block, lists are indented, and there are no aliases."""

    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        # Outside double quotes, YAML takes these three for line breaks.
        style = '"' if re.search("[\x85\u2028\u2029]", value) else "|" if "\n" in value else style
        return super().represent_scalar(tag, value, style)


def to_yaml(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
