"""Which Python servers can move into a package: those that need nothing but their own modules and the library's."""

import ast
import posixpath
import warnings
from collections.abc import Callable, Iterator

from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.model.environment import STANDARD_LIBRARY
from seraph_validator.dialects.migration import CannotMove


def script_files(script: str, read: Callable[[str], bytes]) -> dict[str, bytes]:
    """The script and the modules beside it that it imports, by file name. Raises `CannotMove` if it needs more."""
    folder, name = posixpath.split(script)
    files = {name: read(script)}
    pending = [name]
    while pending:
        for module in _imports(files[pending.pop()]):
            if module not in STANDARD_LIBRARY and module != "__future__" and (file := f"{module}.py") not in files:
                try:
                    files[file] = read(posixpath.join(folder, file))
                except CannotMove:
                    raise CannotMove(f"it imports {quote(module)}") from None
                pending.append(file)
    return files


def _imports(content: bytes) -> Iterator[str]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise CannotMove("this Python cannot parse it") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." if node.level else (node.module or "").partition(".")[0]
        elif isinstance(node, ast.Name) and node.id == "__file__":
            raise CannotMove("it may read the files beside it")
