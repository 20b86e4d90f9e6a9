"""One Python file: whether it compiles, what it imports without a guard, and which names it defines."""

import ast
import re
import sys
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from types import ModuleType
from typing import Any

from seraph_validator.core.diagnostics import Diagnostic, Place
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files.stand_ins import stand_in
from seraph_validator.core.parsing.text import Text, decode, decode_for_display
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.code.statements import Function, Import, certain_imports, first_bindings
from seraph_validator.dialects.amadeus.model.protocol import TARGET_PYTHON
from seraph_validator.dialects.amadeus.rules import manifests as rules

_HOST_VERSION = (3, int(TARGET_PYTHON.split(".")[1]))
_OF_EVERY_MODULE = {*dir(ModuleType), *dir(ModuleType("")), "__file__", "__path__", "__cached__", "__builtins__"}
# Type aliases, type parameters, `except*`, and a star in a subscript or an annotation.
_SINCE_3_11 = r"(?m)^[ \t]*(?:type[ \t]+\w+[ \t]*[=\[]|(?:async[ \t]+)?(?:def|class)[ \t]+\w+[ \t]*\[|except[ \t]*\*)"
_STARRED_TYPE = r"\w\[(?:[^\[\]\n]{0,200},)? *\*\w|\*\w+: *\*\w"
# Template strings, `except A, B:`, and defaults of type parameters.
_SINCE_3_13 = r"""\b(?:t|rt|tr)["']|^\s*except[ *][^(]*,|^\s*(?:type|class|(?:async )?def) \w+\[[^\]]*="""
_NOT_BLANK = re.compile(r"\S")
_F_STRING = r'''(?i)\b(?:f|rf|fr)("""|\'\'\'|"|')((?:\\.|(?!\1)[^\\]){0,2000})'''
_SUPPLIES_NAMES = r"import +\*|__getattr__|\b(?:globals|locals|vars|setattr|exec)\(|sys\.modules|global_enum|_convert_"


class NotCompiled(Exception):
    def __init__(self, diagnostic: Diagnostic) -> None:
        self.diagnostic = diagnostic


class PythonSource:
    def __init__(self, name: str, data: bytes, *, is_for_host: bool) -> None:
        """Raises `NotCompiled` or `ReadError`. Code that is not for the Host may be for any later Python."""
        self.text = decode_for_display(name, data)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                # The compiler finds what the parser does not, such as `await` outside a function.
                compile(_without_finally(data) if b"finally" in data else data, "<package>", "exec", dont_inherit=True)
                newest = _HOST_VERSION if sys.version_info[:2] > _HOST_VERSION else None
                self._tree = ast.parse(data, feature_version=newest)
        except (SyntaxError, ValueError) as error:
            if b"\0" in data[:32]:
                decode(name, data).require_narrow()
            raise NotCompiled(_syntax_error(self.text, error, is_for_host=is_for_host)) from None
        except (RecursionError, MemoryError):
            message = f"{quote(name)} is nested too deeply to be checked"
            raise NotCompiled(Diagnostic(common.NOT_CHECKED, Place(name), message, "try importing it")) from None

    def at(self, node: ast.stmt) -> Place:
        return _line(self.text, node.lineno)

    def imports(self, *, is_main: bool) -> Iterator[Import]:
        """The imports that always run when the file does, and whose failure ends it."""
        return certain_imports(self._tree, is_main=is_main)

    def is_inert(self) -> bool:
        """Whether the file holds nothing but comments, `pass`, and constants such as a docstring or a version."""
        return all(
            isinstance(node, ast.Pass)
            or (isinstance(node, ast.Expr | ast.Assign) and isinstance(node.value, ast.Constant))
            for node in self._tree.body
        )

    def may_define(self, name: str) -> bool:
        return self.binds(name) or self._may_supply(name)

    def binds(self, name: str) -> bool:
        """Whether importing the file can give the name a value, other than as a submodule."""
        return name in self._bindings

    def binds_only_after(self, name: str, statement: Import) -> bool:
        """Whether the name is still without a value while `statement` runs."""
        body = self._tree.body
        outer = body[bisect_right(body, statement.lineno, key=lambda node: node.lineno) - 1]
        if isinstance(outer, Function) or self._may_supply(name):
            return False
        return self._bindings.get(name, 0) > (outer.end_lineno or outer.lineno)

    def _may_supply(self, name: str) -> bool:
        return name in _OF_EVERY_MODULE or self._supplies_names

    @cached_property
    def _supplies_names(self) -> bool:
        return re.search(_SUPPLIES_NAMES, self.text.content) is not None

    @cached_property
    def _bindings(self) -> dict[str, int]:
        return first_bindings(self._tree, self.text.name)


def _without_finally(data: bytes) -> Any:
    """The compiler copies a `finally` block for each way out, so nested ones take for ever. They follow their `try`."""
    pending: list[Any] = [tree := ast.parse(data)]
    while pending:
        node = pending.pop()
        for field in ("body", "orelse", "handlers", "cases"):
            block, rest = [], getattr(node, field, [])[::-1]
            while rest:
                block.append(statement := rest.pop())
                if getattr(statement, "finalbody", None):
                    rest += statement.finalbody[::-1]
                    statement.finalbody = [ast.copy_location(ast.Pass(), statement)]
            if block:
                setattr(node, field, block)
                pending += block
    return tree


def _line(text: Text, number: int) -> Place:
    """The line, without its indentation."""
    start, end = text.line_span(number)
    code = _NOT_BLANK.search(text.content, start, end)
    return text.at(code.start() if code else end, end)


def _syntax_error(text: Text, error: SyntaxError | ValueError, *, is_for_host: bool) -> Diagnostic:
    cause = error.msg if isinstance(error, SyntaxError) else str(error)
    place = _line(text, max(getattr(error, "lineno", None) or 1, 1))
    if not is_for_host or (sys.version_info[:2] < _HOST_VERSION and _may_be_newer(text.content)):
        own = f"Python {sys.version_info[0]}.{sys.version_info[1]}"
        message = f"this may be syntax that is newer than {own}, so the file was not checked"
        return Diagnostic(common.NOT_CHECKED, place, message, "run the check with the Python that the package is for")
    message = f"Python cannot compile this file: {cause[:120]}"
    if actual := stand_in(text.content):
        return Diagnostic(rules.PYTHON_SYNTAX, place, f"the file is {actual[0]}", actual[1])
    if re.search(_SINCE_3_13, text.content[place.start : place.end][:1000]):
        hint = f"correct the syntax, and use none that is newer than the Host's Python {TARGET_PYTHON}"
        return Diagnostic(rules.PYTHON_SYNTAX, place, message, hint, severity="warning")
    return Diagnostic(rules.PYTHON_SYNTAX, place, message, "correct the syntax")


def _may_be_newer(content: str) -> bool:
    """Whether a file that an older Python refuses has anything that 3.11 or 3.12 introduced."""
    if re.search(_SINCE_3_11, content) or (sys.version_info < (3, 11) and re.search(_STARRED_TYPE, content)):
        return True
    # Since 3.12 a field of an f-string may hold the string's own quote, a line break, a backslash or a comment.
    for match in re.finditer(_F_STRING, content):
        body = match[2] if len(match[1]) == 3 else match[2].partition("\n")[0]
        body = body.replace("{{", "")
        if body.rfind("{") > body.rfind("}") or body.count("{") > body.count("}"):
            return True
        if re.search(r"\{[^{}]*(?:\\|\s#|![rsa] )", body):
            return True
    return False
