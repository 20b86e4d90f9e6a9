"""Output formats. Each is the module of its name, with `render(report) -> str`."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from seraph_validator.results import Report

FORMATS = ("text", "json", "github", "sarif", "junit", "markdown", "seraph", "amadeus")


def render(report: Report, output_format: str) -> str:
    rendered: str = import_module(f"{__name__}.{output_format}").render(report)
    return rendered
