"""The Python modules and objects that a manifest can name. The code is searched as text, so it need not compile."""

import os
import posixpath
import re
from collections.abc import Iterator

from seraph_validator.core.files import join
from seraph_validator.dialects.assisting import Target, Term, paths_in, text_of
from seraph_validator.dialects.base import Cursor

_EXTENSION = re.compile(r"^(\w+)(?: *:[^=\n]{1,80})? *= *(?:\w+\.)?Extension\(", re.MULTILINE)


def entries(cursor: Cursor, written: str) -> Iterator[Term]:
    """Each `Extension` at the top of a module, and whatever else the entry already names."""
    written_module, _, attribute = written.partition(":")
    for module, file in _modules(cursor):
        content = text_of(cursor.files, file).content
        found = {f"{module}:{match[1]}": match.span(1) for match in _EXTENSION.finditer(content)}
        for entry, span in found.items():
            yield Term(entry, "reference", "Extension", target=Target(file, span=span))
        if module == written_module and written not in found:
            mention = re.search(rf"\b{re.escape(attribute.partition('.')[0])}\b", content)
            target = Target(file, span=mention.span() if mention else (0, 0))
            yield Term(written, "reference", f"in {file}", target=target, is_offered=False)


def runnable_modules(cursor: Cursor) -> Iterator[Term]:
    """What `python -m` can run."""
    for module, file in _modules(cursor):
        if not file.endswith("__init__.py"):
            yield Term(module.removesuffix(".__main__"), "reference", "module", target=Target(file))


def _modules(cursor: Cursor) -> Iterator[tuple[str, str]]:
    """The name and file of each module in the import package that holds the manifest."""
    folder = posixpath.dirname(cursor.file)
    top = os.path.basename(folder or cursor.files.real_path(""))
    for term in paths_in(cursor.files, folder):
        parts = [top, *term.value.removesuffix(".py").split("/")]
        if term.value.endswith(".py") and all(map(str.isidentifier, parts)):
            yield ".".join(parts).removesuffix(".__init__"), join(folder, term.value)
