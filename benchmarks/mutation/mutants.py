"""Mechanical changes to the logic of Python source. Strings, and so messages, are never changed."""

import ast
import copy
import hashlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

_OPERATORS = {
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Is: ast.IsNot,
    ast.IsNot: ast.Is,
    ast.In: ast.NotIn,
    ast.NotIn: ast.In,
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.And: ast.Or,
    ast.Or: ast.And,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
}
_DROPPED = (ast.Expr, ast.Raise, ast.Delete, ast.AugAssign, ast.Continue, ast.Break)
_NOT_LOGIC = ("annotation", "returns", "decorator_list", "bases")


@dataclass(frozen=True)
class Mutant:
    id: str
    """`module:function:hash`. It outlasts edits elsewhere in the file."""
    path: Path
    line: int
    """The first line of the statement that holds the change."""
    change: str
    route: tuple
    replacement: ast.AST

    def source(self, original):
        """The text of the file with this one change."""
        tree = parent = ast.parse(original)
        for step in self.route[:-1]:
            parent = parent[step] if isinstance(step, int) else getattr(parent, step)
        if isinstance(self.route[-1], int):
            parent[self.route[-1]] = self.replacement
        else:
            setattr(parent, self.route[-1], self.replacement)
        return ast.unparse(ast.fix_missing_locations(tree))


def mutants_in(folder):
    """Every mutant of the modules below `folder`."""
    seen = Counter()
    for path in sorted(folder.rglob("*.py")):
        module = ".".join(path.relative_to(folder).with_suffix("").parts)
        for node, route, scope, line in _walk(ast.parse(path.read_bytes()), (), "", 1):
            for replacement in _replacements(node, route):
                change = f"{_shown(node)}  ->  {_shown(replacement)}"
                seen[module, scope, change] += 1
                digest = hashlib.sha256(f"{change}{seen[module, scope, change]}".encode()).hexdigest()[:6]
                yield Mutant(f"{module}:{scope or 'module'}:{digest}", path, line, change, route, replacement)


def sample(mutants, count, seed):
    """A seeded sample, most of which stays the same when the source is edited."""
    return sorted(mutants, key=lambda each: hashlib.sha256(f"{seed}{each.id}".encode()).digest())[:count]


def _walk(node, route, scope, line):
    if isinstance(node, ast.JoinedStr):
        return
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        scope = node.name
    if isinstance(node, ast.stmt):
        line = node.lineno
    yield node, route, scope, line
    for name, value in ast.iter_fields(node):
        if name in _NOT_LOGIC:
            continue
        if isinstance(value, ast.AST):
            yield from _walk(value, (*route, name), scope, line)
        elif isinstance(value, list):
            for index, child in enumerate(value):
                if isinstance(child, ast.AST):
                    yield from _walk(child, (*route, name, index), scope, line)


def _replacements(node, route):
    if route[-1:] == ("test",) or route[-2:-1] == ("ifs",):
        yield ast.Constant(True)
        yield ast.Constant(False)
    if isinstance(node, ast.Compare):
        for index, operator in enumerate(node.ops):
            yield _with(node, ops=[*node.ops[:index], _OPERATORS[type(operator)](), *node.ops[index + 1 :]])
    elif isinstance(node, ast.BoolOp | ast.BinOp) and type(node.op) in _OPERATORS:
        yield _with(node, op=_OPERATORS[type(node.op)]())
    if isinstance(node, ast.BoolOp):
        for dropped in node.values:
            kept = [value for value in node.values if value is not dropped]
            yield _with(node, values=kept) if len(kept) > 1 else kept[0]
    elif isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        yield node.operand
    elif isinstance(node, ast.Constant) and isinstance(node.value, int | float):
        yield ast.Constant(not node.value if isinstance(node.value, bool) else node.value + 1)
    elif _can_be_dropped(node):
        yield ast.Pass()


def _can_be_dropped(node):
    if isinstance(node, ast.Assign):  # Without a plain name's assignment, the next use of it merely crashes.
        return isinstance(node.targets[0], ast.Attribute | ast.Subscript)
    return isinstance(node, _DROPPED) and not isinstance(getattr(node, "value", None), ast.Constant)


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed


def _shown(node):
    return " ".join(ast.unparse(node).split())
