"""What a module's statements do when it runs: which imports they cannot avoid, and which names they bind."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from itertools import takewhile

Import = ast.Import | ast.ImportFrom
Function = ast.FunctionDef | ast.AsyncFunctionDef

_CATCHES_IMPORT_ERRORS = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_EXITS = ("exit", "quit", "_exit")
_MOST_FUNCTIONS = 20


def certain_imports(tree: ast.Module, *, is_main: bool) -> Iterator[Import]:
    """Those of the top level, and of the plain functions that it always calls, such as `main`."""
    functions: dict[str, Function] = {}
    entered: set[str] = set()

    def within(statements: Iterable[ast.stmt]) -> Iterator[Import]:
        for node in statements:
            if isinstance(node, Import):
                yield node
            elif isinstance(node, Function):
                if not node.col_offset and not node.decorator_list:
                    functions[node.name] = node
            elif (
                isinstance(node, ast.ClassDef)
                or (isinstance(node, ast.If) and is_main and _is_main_test(node.test))
                or (isinstance(node, ast.With) and not any("suppress" in _words(item) for item in node.items))
            ):
                yield from within(node.body)
            elif isinstance(node, ast.Try):
                if not any(map(_survives_import_error, node.handlers)):
                    yield from within([*node.body, *node.orelse])
                yield from within(node.finalbody)
            elif (called := _called(node, functions)) and called.name not in entered and len(entered) < _MOST_FUNCTIONS:
                entered.add(called.name)
                if not any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in _in_scope(called.body)):
                    yield from within(takewhile(_always_ends, called.body))

    return within(tree.body)


def _called(node: ast.stmt, functions: dict[str, Function]) -> Function | None:
    """The function in `main()`, `sys.exit(main())`, `raise SystemExit(main())` or `asyncio.run(main())`."""
    value = node.exc if isinstance(node, ast.Raise) else node.value if isinstance(node, ast.Expr) else None
    is_awaited = False
    while isinstance(value, ast.Call):
        if isinstance(value.func, ast.Name) and (function := functions.get(value.func.id)):
            return function if is_awaited == isinstance(function, ast.AsyncFunctionDef) else None
        is_awaited = _words(value.func) == {"asyncio", "run"}
        value = value.args[0] if value.args else None
    return None


def _always_ends(node: ast.stmt) -> bool:
    """Whether a function goes on to the statement after this one."""
    return not any(isinstance(inner, ast.Return | ast.While) for inner in _in_scope([node]))


def _survives_import_error(handler: ast.ExceptHandler) -> bool:
    """A name that is not built in may stand for any exception."""
    words = _words(handler.type) if handler.type else {"BaseException"}
    if not any(word in _CATCHES_IMPORT_ERRORS or not hasattr(builtins, word) for word in words):
        return False
    # A handler that does more than complain may serve in another way before it exits.
    return not (_is_exit(handler.body[-1]) and all(map(_is_complaint, handler.body[:-1])))


def _is_exit(node: ast.stmt) -> bool:
    match node:
        case ast.Raise():
            return True
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name), arguments)):
            return name in _EXITS and not any(isinstance(each, ast.Call) for each in arguments)
    return False


def _is_complaint(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name(name) | ast.Attribute(attr=name))):
            return name in ("print", "print_exc", "write", "error", "exception", "critical", "warning")
    return False


def _is_main_test(node: ast.expr) -> bool:
    match node:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
    return False


def _is_false_on_import(node: ast.expr) -> bool:
    match node:
        case ast.Name("TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
    return _is_main_test(node)


def _words(tree: ast.AST) -> set[str]:
    nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Name | ast.Attribute))
    return {node.id if isinstance(node, ast.Name) else node.attr for node in nodes}


def _in_scope(statements: Iterable[ast.stmt]) -> Iterator[ast.AST]:
    """The nodes that can run in the statements' own scope, in a module that is imported."""
    pending: list[ast.AST] = list(statements)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, ast.If) and _is_false_on_import(node.test):
            pending += node.orelse
        elif not isinstance(node, Function | ast.ClassDef) and not (isinstance(node, ast.AnnAssign) and not node.value):
            pending += ast.iter_child_nodes(node)


def first_bindings(tree: ast.Module, file: str) -> dict[str, int]:
    """Each name of the module, with the first line that can bind it. That is 0 for a function's `global`."""
    lines: dict[str, int] = {}
    for statement in tree.body:
        for node in _in_scope([statement]):
            for name in _bound_names(node, file):
                lines.setdefault(name, statement.lineno)
    return lines | {name: 0 for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}


def _bound_names(node: ast.AST, file: str) -> Iterator[str]:
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif isinstance(node, ast.Import):
        yield from (alias.asname or alias.name.partition(".")[0] for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        renamed_only = _is_from_itself(node, file)
        yield from (alias.asname or alias.name for alias in node.names if alias.asname or not renamed_only)
    elif isinstance(name := getattr(node, "name", None), str) and not isinstance(node, ast.alias):
        yield name


def _is_from_itself(node: ast.ImportFrom, file: str) -> bool:
    """Whether this is `from . import name` in a package's `__init__.py`, however it is spelt."""
    if node.module and not node.level:
        return f"/{file}".endswith(f"/{node.module.replace('.', '/')}/__init__.py")
    return not node.module and node.level == 1 and f"/{file}".endswith("/__init__.py")
