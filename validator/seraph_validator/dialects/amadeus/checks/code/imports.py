"""Follows the imports of started code through the package's own modules, and reports those that will fail."""

import ast
import re
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property

from seraph_validator.core.diagnostics import Diagnostic, Place, ReadError
from seraph_validator.core.diagnostics import rules as common
from seraph_validator.core.files import join
from seraph_validator.core.limits import MIB
from seraph_validator.core.spelling import Vocabulary
from seraph_validator.core.wording import quote
from seraph_validator.dialects.amadeus.checks.code import providers
from seraph_validator.dialects.amadeus.checks.code.cycles import Step, first_failing_cycle
from seraph_validator.dialects.amadeus.checks.code.modules import SUFFIXES, Module, is_package, module_file
from seraph_validator.dialects.amadeus.checks.code.source import NotCompiled, PythonSource
from seraph_validator.dialects.amadeus.checks.code.statements import Import
from seraph_validator.dialects.amadeus.checks.distribution import Dependency
from seraph_validator.dialects.amadeus.checks.paths import not_installed
from seraph_validator.dialects.amadeus.model import environment, ranges
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.model.protocol import SDK_MODULE, TARGET_PLATFORM, TARGET_PYTHON
from seraph_validator.dialects.amadeus.rules import manifests as rules
from seraph_validator.results import Severity

_MOST_FILE_BYTES = MIB
_MOST_BYTES = 4 * MIB
_MOST_TOKENS = 600_000
_MOST_FILES = 1000
_MOST_FAILURES = 50
_MOST_FOREIGN_NAMES = 300
_CHANGES_IMPORTS = r"""sys\.path\b|sys\.modules\b|meta_path|__path__|addsitedir|["']pip["']|from sys import.*path"""
_VERSION_FILES = ("_version", "__version__", "version")


class ImportWalk:
    """Name what is started, then take the `findings`. `dependencies` is None where they are not known."""

    def __init__(self, manifest: Manifest, dependencies: list[Dependency] | None, *, for_host: bool) -> None:
        self.has_search_path = False
        """Whether a server is given a `PYTHONPATH`, so that its imports may be found anywhere."""
        self._manifest = manifest
        self._site = manifest.installed
        self._dependencies = dependencies
        self._installed = [
            each.requirement.name for each in dependencies or () if each.is_effective and not each.is_sdk
        ]
        self._for_host = for_host
        self._admits_host = ranges.admits(manifest.runtime("requires_python") or "", TARGET_PYTHON)
        self._pending: deque[Module] = deque()
        self._seen: set[Module] = set()
        self._sources: dict[str, PythonSource | None] = {}
        self._bytes_left = _MOST_BYTES
        self._tokens_left = _MOST_TOKENS
        self._is_cut_short = False
        self._unread: list[Diagnostic] = []
        self._absent: dict[str, Diagnostic] = {}  # by the installed name that the module would have
        self._foreign: dict[str, Place] = {}
        self._starts: list[list[Module]] = []
        self._steps: dict[Module, list[Step]] = defaultdict(list)

    def start(self, *modules: Module) -> None:
        """The modules that one process loads first, in order."""
        self._starts.append(list(modules))
        for module in modules:
            self._add(module)

    def _add(self, module: Module) -> None:
        if module not in self._seen and module.file.endswith(".py"):
            self._seen.add(module)
            self._pending.append(module)

    def start_dotted(self, name: str, *, is_main: bool = False) -> list[Module]:
        """Start a module that is known to be there, and the packages above it. Returns them, outermost first."""
        folder, parts, depth = self._start_of(name.split("."), None) or ("", [], 0)
        modules = []
        for end in range(not depth, len(parts) + 1):
            file = module_file(self._site, folder, parts[:end]) or ""
            modules.append(Module(file, depth + end - (not is_package(file)), is_main=is_main and end == len(parts)))
        self.start(*modules)
        return modules

    def source(self, file: str) -> PythonSource | None:
        """None for a file that is no source, cannot be compiled or is over a limit."""
        if file not in self._sources and file.endswith(".py"):
            self._sources[file] = self._compile(file)
        return self._sources.get(file)

    def findings(self) -> Iterator[Diagnostic]:
        while self._pending:
            module = self._pending.popleft()
            if source := self.source(module.file):
                for statement in source.imports(is_main=module.is_main):
                    self._follow(module, statement, source)
        yield from self._unread
        cycles = (first_failing_cycle(start, self._steps) for start in self._starts)
        yield from {cycle.place: cycle for cycle in cycles if cycle}.values()
        texts = [source.text.content for source in self._sources.values() if source]
        is_altered = self.has_search_path or any(re.search(_CHANGES_IMPORTS, text) for text in texts)
        for name, diagnostic in self._absent.items():
            last = name.rpartition("/")[2]
            may_be_made = not self._manifest.layout.has_wheel or self._site.is_guess
            if (may_be_made and last in _VERSION_FILES) or any(_supplies(text, last) for text in texts):
                continue
            diagnostic = diagnostic._replace(severity="warning") if is_altered or may_be_made else diagnostic
            yield from not_installed(self._manifest, diagnostic, f"{name}.py", name)
        for name, place in self._foreign.items():
            if not (is_altered and self._is_carried(name)):
                yield from self._check_foreign(name, place, is_certain=not is_altered)

    def _compile(self, file: str) -> PythonSource | None:
        name, size = self._site.source(file), self._site.size(file)
        try:
            if size <= min(_MOST_FILE_BYTES, self._bytes_left) and len(self._sources) < _MOST_FILES:
                self._bytes_left -= size
                data = self._site.read(file)
                # Compiling takes time for each token, and dense code has eight times as many as usual code.
                if (tokens := len(re.findall(rb"\w+|[^\w \t]", data))) <= self._tokens_left:
                    self._tokens_left -= tokens
                    return PythonSource(name, data, is_for_host=self._admits_host)
        except (NotCompiled, ReadError) as error:
            self._unread.append(error.diagnostic)
            return None
        if not self._is_cut_short:
            self._is_cut_short = True
            message = "the package has too much code to check, so this file's imports were not followed"
            self._unread.append(Diagnostic(common.NOT_CHECKED, Place(name), message, "try starting the package"))
        return None

    def _start_of(self, parts: list[str], script_folder: str | None) -> tuple[str, list[str], int] | None:
        """Where an absolute import starts among our files: a folder, the parts below it, and the folder's depth."""
        top = parts[0]
        beside_script = script_folder is not None and module_file(self._site, script_folder, [top])
        if beside_script and (beside_script.endswith(SUFFIXES) or self._is_unclaimed(top)):
            return script_folder or "", parts, 0
        if top in environment.STANDARD_LIBRARY or top in environment.PREINSTALLED:
            return None
        if not self._manifest.layout.has_wheel:
            return (self._site.directory, parts[1:], 1) if top == self._manifest.import_name else None
        found = module_file(self._site, "", [top])
        # A folder without `__init__.py` may be a namespace that dependencies add to.
        return ("", parts, 0) if found and (found.endswith(SUFFIXES) or self._is_unclaimed(top)) else None

    def _is_unclaimed(self, top: str) -> bool:
        is_elsewhere = top in environment.STANDARD_LIBRARY or any(providers.supplies(d, top) for d in self._installed)
        return top == self._site.directory or not is_elsewhere

    def _follow(self, module: Module, statement: Import, source: PythonSource) -> None:
        if len(self._absent) >= _MOST_FAILURES:
            return
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                self._import(module, alias.name.split("."), 0, source, statement)
            return
        parts = statement.module.split(".") if statement.module else []
        if found := self._import(module, parts, statement.level, source, statement):
            for alias in statement.names:
                self._import_name(module, found, alias.name, source, statement)
        elif parts == [SDK_MODULE] and not statement.level:
            for alias in statement.names:
                self._check_sdk_name(alias.name, source.at(statement))

    def _check_sdk_name(self, name: str, place: Place) -> None:
        """Only for a class, since a name in lower case may be a submodule. A later SDK may have more, so this warns."""
        if name[0].isupper() and not name.isupper() and name not in environment.HANDLER_API:
            message = f"{quote(SDK_MODULE)} has no {quote(name)}, so this import fails"
            hint = Vocabulary(environment.HANDLER_API).hint(name, "use a name of the handler API")
            failure = Diagnostic(rules.MISSING_MODULE, place, message, hint, severity="warning")
            self._absent.setdefault(f"{SDK_MODULE}/{name}", failure)

    def _import(self, by: Module, parts: list[str], level: int, source: PythonSource, at: Import) -> Module | None:
        """Import a module of ours, and each package on the way to it."""
        if level > by.depth:
            why = "climbs above the top-level package" if by.depth else "is in a file that runs outside any package"
            hint = "import it by its full name, or start the code with `-m`"
            failure = Diagnostic(rules.MISSING_MODULE, source.at(at), f"this relative import {why}", hint)
            self._absent.setdefault(f"{by.file}/..", failure)
            return None
        above = "/".join(by.file.split("/")[:-level])
        start = (above, parts, by.depth - level + 1) if level else self._start_of(parts, by.script_folder)
        if start is None:
            if parts[0] not in self._foreign and len(self._foreign) < _MOST_FOREIGN_NAMES:
                self._foreign[parts[0]] = source.at(at)
            return None
        folder, parts, depth = start
        found = None
        for end in range(not depth, len(parts) + 1):
            file = module_file(self._site, folder, parts[:end])
            if file is None:
                self._note_absent(join(folder, "/".join(parts[:end])), source, at)
                return None
            found = Module(file, depth + end - (not is_package(file)), by.script_folder)
            if file.endswith(SUFFIXES[1:]) and not is_package(file):
                return None  # a compiled module may make submodules of its own
            self._load(by, Step(source, at, found))
        return found

    def _load(self, by: Module, step: Step) -> None:
        self._steps[by].append(step)
        self._add(step.target)

    def _import_name(self, by: Module, owner: Module, name: str, source: PythonSource, at: Import) -> None:
        """`from owner import name` takes an attribute if there is one, and else a submodule."""
        is_namespace, defining = not owner.file.endswith(SUFFIXES), self.source(owner.file)
        if name == "*" or not (defining or is_namespace):
            return
        folder = owner.file if is_namespace else owner.file.rpartition("/")[0]
        file = module_file(self._site, folder, [name]) if is_package(owner.file) else None
        if defining and defining.binds(name):
            if file is None:
                self._load(by, Step(source, at, owner, name))
        elif file is not None:
            self._load(by, Step(source, at, Module(file, owner.depth + is_package(file), owner.script_folder)))
        elif defining and defining.may_define(name):
            return
        elif is_package(owner.file):
            self._note_absent(join(folder, name), source, at, " or define the name in `__init__.py`")
        else:
            message = f"{quote(self._site.source(owner.file))} does not define {quote(name)}, so this import fails"
            failure = Diagnostic(rules.MISSING_MODULE, source.at(at), message, "define it there, or correct the name")
            self._absent.setdefault(f"{owner.file}/{name}", failure)

    def _note_absent(self, path: str, source: PythonSource, at: Import, other_remedy: str = "") -> None:
        if path not in self._absent:
            folder, _, name = path.rpartition("/")
            beside = Vocabulary(
                filter(str.isidentifier, (child.removesuffix(".py") for child in self._site.listing(folder)))
            )
            message = f"{quote(path.replace('/', '.'))} is not in the package, so this import fails"
            hint = beside.hint(name, f"add {quote(f'{name}.py')}{other_remedy}, or correct the import")
            self._absent[path] = Diagnostic(rules.MISSING_MODULE, source.at(at), message, hint)

    def _is_carried(self, name: str) -> bool:
        """Whether a module of this name lies anywhere in the package, as a vendored one does."""
        return f"/{name}." in self._all_paths or f"/{name}/" in self._all_paths

    @cached_property
    def _all_paths(self) -> str:
        return "".join(f"\0/{path}" for path in getattr(self._site, "sources", ()))

    def _check_foreign(self, name: str, place: Place, *, is_certain: bool) -> Iterator[Diagnostic]:
        if name in environment.NOT_ON_WINDOWS and not any(providers.supplies(each, name) for each in self._installed):
            if TARGET_PLATFORM in self._manifest.get("engines", "platforms", default=[TARGET_PLATFORM]):
                message = f"{quote(name)} cannot be imported on Windows, where the experimental Host runs"
                hint = "import it only where `sys.platform` is not `win32`, or set `engines.platforms`"
                severity: Severity | None = None if self._for_host and is_certain else "warning"
                yield Diagnostic(rules.UNDECLARED_IMPORT, place, message, hint, severity=severity)
            return
        is_private = name.startswith("_") and (name in sys.stdlib_module_names or name.startswith("__"))
        if is_private or name in environment.STANDARD_LIBRARY or name in environment.PREINSTALLED:
            return
        if self._dependencies is None or providers.may_supply(self._installed, name, self._foreign):
            return
        message, hint = self._why_undeclared(name)
        is_certain = is_certain and not self._installed and self._admits_host
        diagnostic = Diagnostic(
            rules.UNDECLARED_IMPORT, place, message, hint, severity=None if is_certain else "warning"
        )
        yield from not_installed(self._manifest, diagnostic, f"{name}.py", f"{name}/__init__.py")

    def _why_undeclared(self, name: str) -> tuple[str, str]:
        if name in environment.REMOVED:
            return f"{quote(name)} is no longer in the standard library of Python {TARGET_PYTHON}", "use its successor"
        if name == "src":
            return "`src` is a folder of the project, and is not installed", "leave `src.` out of the import"
        if module_file(self._site, self._site.directory, [name]):
            message = f"{quote(name)} is a module of the package, and Python does not look there for this import"
            return message, f"import it as {quote(f'{self._site.directory}.{name}')}"
        optional = (each.requirement.name for each in self._dependencies or () if not each.is_effective)
        if meant := next((each for each in optional if providers.supplies(each, name)), None):
            message = (
                f"{quote(name)} comes from {quote(meant)}, a dependency that is optional or not for the Host's system"
            )
            return message, "require it plainly under `dependencies`, or guard the import"
        message = (
            f"{quote(name)} is not in the package or the standard library, and no dependency is known to supply it"
        )
        usual = providers.usual_distribution(name)
        return message, f"add {quote(usual) if usual else 'its distribution'} to `dependencies` in `pyproject.toml`"


def _supplies(code: str, name: str) -> bool:
    """Whether code may set the name on a module from outside, or install modules of its own making."""
    return re.search(rf"\.{re.escape(name)} *=[^=]|meta_path|sys\.modules\[.*\] *=|__path__", code) is not None
