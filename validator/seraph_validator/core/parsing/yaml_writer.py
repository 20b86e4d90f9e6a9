"""YAML as a person would write it."""

from typing import Any

import yaml

from seraph_validator.core.parsing.document import stays_text_unquoted
from seraph_validator.core.wording import in_quotes


def scalar(text: str) -> str:
    """`text` as a value that is read back unchanged, in block and flow style, by YAML 1.1 and 1.2."""
    return text if all(map(stays_text_unquoted, text.split(" "))) else in_quotes(text)


def dump(mapping: dict[str, Any], indent: str = "") -> str:
    """Block style, in the mapping's order, with lists indented under their keys. Nothing is folded."""
    lines = []
    for key, value in mapping.items():
        head = f"{indent}{scalar(key)}:"
        if value and isinstance(value, dict):
            lines.append(f"{head}\n{dump(value, indent + '  ')}")
        elif value and isinstance(value, list | tuple):
            lines += [f"{head}\n", *(f"{indent}  - {_inline(item)}\n" for item in value)]
        else:
            lines.append(f"{head} {_inline(value)}\n")
    return "".join(lines)


def _inline(value: object) -> str:
    if isinstance(value, str):
        return scalar(value)
    return yaml.safe_dump([value], default_flow_style=True, width=float("inf")).strip()[1:-1]
