"""Output formats. Each is the module of its name, with `render(report) -> str`, or a dialect's own report."""

from importlib import import_module

from seraph_validator import dialects
from seraph_validator.results import Report

_MODULES = ("text", "concise", "json", "github", "sarif", "junit", "markdown")


def formats() -> tuple[str, ...]:
    return (*_MODULES, *dialects.DIALECTS)


def render(report: Report, output_format: str) -> str:
    if output_format in dialects.DIALECTS:
        return dialects.load(output_format).render_report(report)
    rendered: str = import_module(f"{__name__}.{output_format}").render(report)
    return rendered
