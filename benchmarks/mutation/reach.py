"""Finds which tests execute each statement, in any process: the source itself is made to log when it runs."""

import ast
import bisect
from collections import defaultdict

# A statement is logged at most once in 10 ms, so a loop stays cheap.
_LOGGER = """
def _reached(line, last={{}}, os=__import__("os"), time=__import__("time")):
    now = time.time()
    if now - last.get(line, 0) > 0.01:
        last[line] = now
        log = os.open({log!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.write(log, f"{{now}} {name}:{{line}}\\n".encode())
        os.close(log)
"""


def logging_source(source, name, log):
    """`source`, changed so that each statement in a function appends the time and `name:line` to the file `log`."""
    tree = ast.parse(source)
    for block in list(_blocks(tree)):
        block[:] = [each for statement in block for each in (_call(statement.lineno), statement)]
    preamble = [each for each in tree.body if getattr(each, "module", None) == "__future__"]
    rest = [each for each in tree.body if each not in preamble]
    tree.body = [*preamble, *ast.parse(_LOGGER.format(log=str(log), name=name)).body, *rest]
    return ast.unparse(tree)


def logged_lines(source):
    """The lines that `logging_source` would log. The others run when the module is imported."""
    return {statement.lineno for block in _blocks(ast.parse(source)) for statement in block}


def tests_by_place(log, starts):
    """The tests that ran each `name:line`, given the time at which each test started."""
    times = [time for time, _ in starts]
    found = defaultdict(set)
    for entry in log.read_text().splitlines():
        time, place = entry.split()
        found[place].add(starts[max(bisect.bisect(times, float(time)) - 1, 0)][1])
    return {place: sorted(tests) for place, tests in found.items()}


def _blocks(tree):
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    for node in {inner for function in functions for inner in ast.walk(function)}:
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list) and not isinstance(node, ast.ClassDef):
                yield block


def _call(line):
    return ast.parse(f"_reached({line})").body[0]
