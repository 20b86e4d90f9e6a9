"""Joins the protocol-free core to the suites. The only module that names them."""

from __future__ import annotations

from importlib import import_module

import pytest

from seraph_conformance.core import Suite, hooks


def _suites() -> tuple[Suite, ...]:
    found = []
    for package in ("seraph", "runner", "host"):
        try:
            module = import_module(f"seraph_conformance.{package}.suite")
        except ModuleNotFoundError:
            continue
        found += [value for value in vars(module).values() if isinstance(value, Suite)]
    return tuple(found)


SUITES = _suites()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    hooks.install(SUITES, parser, pluginmanager)
