"""`python -m seraph_conformance generate`: remakes the requirement lists and schemas from their declarations."""

import argparse
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode

from seraph_conformance.core.baseline import Baseline
from seraph_conformance.core.requirements import Requirement, Suite
from seraph_conformance.core.results import ConformanceReport
from seraph_conformance.plugin import SUITES
from seraph_validator.reporters.markdown_text import table


def main(argv: Sequence[str]) -> int:
    suites = {suite.name: suite for suite in SUITES}
    parser = argparse.ArgumentParser(
        prog="python -m seraph_conformance generate",
        description="Remake docs/requirements/ and the generated schemas. Run it at the root of a clone.",
    )
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(suites)} (default: all)")
    names = parser.parse_args(argv).suites or list(suites)
    if unknown := [name for name in names if name not in suites]:
        parser.error(f"there is no suite {unknown[0]!r}; choose from {', '.join(suites)}")
    if not Path("schema/seraph_schema").is_dir():
        parser.error("run this at the root of a clone of seraph-kit")
    files = core_files()
    for name in names:
        files |= suite_files(suites[name])
    for name, text in files.items():
        path = Path(name)
        if not path.exists() or path.read_bytes() != text.encode():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
            print(f"Wrote {name}")
    return 0


def core_files() -> dict[str, str]:
    """Texts by their path from the repository root."""
    report = _schema("kit", "conformance-report", ConformanceReport, "serialization")
    return dict([report, _schema("kit", "conformance-baseline", Baseline)])


def suite_files(suite: Suite) -> dict[str, str]:
    schemas = [_schema("wire", name, model) for name, model in suite.wire_models().items()]
    return dict(
        [(f"docs/requirements/{suite.name}.md", _requirements_page(suite)), *schemas, *suite.generated_files().items()]
    )


class _PlainSchema(GenerateJsonSchema):
    """Without the title that pydantic makes from each field's name, and without OpenAPI's `discriminator`."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def tagged_union_schema(self, schema: Any) -> dict[str, Any]:
        return {key: value for key, value in super().tagged_union_schema(schema).items() if key != "discriminator"}


def _schema(folder: str, name: str, model: Any, mode: JsonSchemaMode = "validation") -> tuple[str, str]:
    body = TypeAdapter(model).json_schema(schema_generator=_PlainSchema, mode=mode)
    schema = {"$schema": _PlainSchema.schema_dialect, "$id": f"urn:seraph-kit:{folder}:{name}"}
    schema |= {key: body[key] for key in ("title", "description", "type", "required", "properties") if key in body}
    text = json.dumps(schema | body, indent=2, ensure_ascii=False) + "\n"
    return f"schema/seraph_schema/{folder}/{name}.schema.json", text


def _requirements_page(suite: Suite) -> str:
    requirements = suite.requirements()
    musts = sum(each.level == "MUST" for each in requirements)
    blocks = [
        f"# Requirements: {suite.title}",
        "<!-- Made from the tests by `python -m seraph_conformance generate`. Do not edit. -->",
        f"`pytest -p seraph_conformance {suite.usage}` reports on these: {musts} MUST and "
        f"{len(requirements) - musts} SHOULD. [Conformance](../conformance.md) explains outcomes and reports.",
    ]
    if needs := sorted({(need.name, need.how) for each in requirements for need in each.needs}):
        blocks += ["A check whose need is not met is skipped.", table(["Need", "How to meet it"], needs)]
    for group in dict.fromkeys(each.group for each in requirements):
        blocks.append(f"## {group[:1].upper()}{group[1:]}")
        blocks.append(_requirements_table(each for each in requirements if each.group == group))
    return "\n\n".join(blocks) + "\n"


def _requirements_table(requirements: Iterable[Requirement]) -> str:
    def needs(requirement: Requirement) -> str:
        if requirement.untestable:
            return f"Untestable: {requirement.untestable}"
        return ", ".join(need.name for need in requirement.needs)

    rows = ([each.id, each.level, each.text, each.basis, needs(each)] for each in requirements)
    return table(["Id", "Level", "Requirement", "Basis", "Needs"], rows)
