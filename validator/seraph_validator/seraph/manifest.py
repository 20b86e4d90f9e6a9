"""Reading a manifest: its structure, its version range and the paths that it lists."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

from seraph_validator.engine.fixes import Declare
from seraph_validator.engine.problems import Fault, Problem, Route
from seraph_validator.engine.structure import Breach, breaches
from seraph_validator.engine.wording import quote
from seraph_validator.engine.yaml_reader import read_yaml
from seraph_validator.rules import common
from seraph_validator.rules import seraph_packages as rules
from seraph_validator.seraph.contribution_types import TYPES, ContributionType, type_of_folder
from seraph_validator.seraph.model import normalise_manifest, normalise_path
from seraph_validator.seraph.permissions import Permissions
from seraph_validator.seraph.source import Source
from seraph_validator.seraph.values import as_list, as_mapping
from seraph_validator.seraph.versions import in_range

if TYPE_CHECKING:
    from seraph_validator.engine.check import Check

PHASE = "manifest"
RANGE = ("compatibility", "seraph")
_TELLING_KEYS = ("contributes", "compatibility", "display_name", "publisher", "trust")
_COMMON_KEYS = ("id", "version", "kind", "summary", "description", "permissions")
# The names that Seraph's report gives to kinds of schema error.
_ERROR_TYPES = {"required": "missing", "additionalProperties": "extra_forbidden", "enum": "enum"}
_TYPE_ERRORS = {"string": "string_type", "array": "list_type", "object": "model_type", "boolean": "bool_parsing"}


class Listing(NamedTuple):
    """A well-formed path under `contributes`."""

    kind: ContributionType
    path: str
    position: int

    @property
    def route(self) -> Route:
        return ("contributes", self.kind.key, self.position)

    @property
    def details(self) -> dict[str, object]:
        """What Seraph's report needs in order to name and sort an issue."""
        return {"contribution_type": self.kind.key, "reference": self.path, "position": self.position}


class ManifestSource(Source):
    def __init__(self, check: Check, name: str) -> None:
        super().__init__(name)
        self._check = check
        self._value: Any = None
        try:
            self.document = read_yaml(check.text(name))
        except Fault as fault:
            self.refuse(fault.problem, PHASE)
        else:
            self._value = _converted(self.document.value) if "!" in self.document.text.content else self.document.value
            self._check_structure()
        self.model = normalise_manifest(self._value)
        self.is_compatible = self._allows(check.options.seraph_version)
        self.listings = self._listings()

    @property
    def is_foreign(self) -> bool:
        """Whether this is some other program's `manifest.yaml`."""
        if self.document.value is None:
            text = self._check.texts.get(self.path)
            return text is not None and "apiVersion:" in text.content and "contributes" not in text.content
        if any(key in self.fields for key in _TELLING_KEYS) or self.model.kind.endswith("-pack"):
            return False
        return any(key not in _COMMON_KEYS for key in self.fields)

    def _check_structure(self) -> None:
        for problem in self.document.problems:
            self.remark(problem)
        found = breaches(self.document, "seraph/manifest", self._value)
        inner = [breach for breach in found if breach.route[:1] == ("contributes",) and breach.route[1:]]
        for breach in found:
            # A rule about the whole of `contributes` cannot be judged while a part of it is wrong.
            if inner and breach.route == ("contributes",):
                continue
            details = {"loc": [str(step) for step in breach.route], "type": _error_type(breach)}
            self.refuse(self._reworded(breach), PHASE, details if breach.route else None)
            self.doubt_meant_key(breach)
            if breach.keyword == "additionalProperties":
                self._doubt_home(breach.route[-1])

    def _doubt_home(self, key: object) -> None:
        """A key at the wrong indentation explains its absence from the right place."""
        if key in ("permissions", "contributes"):
            self.doubt((key,))
        elif key in Permissions._fields:
            self.doubt(("permissions", key))
        elif key in TYPES:
            self.doubt(("contributes", key))

    def _reworded(self, breach: Breach) -> Problem:
        route, value = breach.route, breach.value
        if len(route) == 3 and route[0] == "contributes" and isinstance(value, str):
            return self._bad_path(breach, TYPES[str(route[1])])
        if route in (("governance",), ("governance", "signature")) and value is None:
            message = "a `verified` package needs `governance`, with `provenance` and a `signature`"
            hint = "write `trust: local`, unless the package is signed and reviewed"
            return Problem(common.MISSING_KEY, self.document.at("trust"), message, hint)
        if route[:1] == ("permissions",) and len(route) < 3 and breach.keyword == "type" and value is None:
            key = str(route[1]) if route[1:] else "tools"
            empty, shown = (False, "false") if key == "network" else ((), "an empty list")
            fix = Declare(self.path, ("permissions", key), empty, f"wrote `{key}` as {shown}")
            return breach.problem._replace(fix=fix)
        if route == RANGE and isinstance(value, str) and (bare := value.strip(" ^~=v")).replace(".", "").isdigit():
            return breach.problem._replace(hint=f'write `">={bare}"` for that version and later ones')
        return breach.problem

    def _bad_path(self, breach: Breach, kind: ContributionType) -> Problem:
        written, problem = breach.value, breach.problem._replace(rule=rules.CONTRIBUTION_PATH)
        actual = self._check.lookalikes.respelt(written) or ""
        if actual.startswith(f"{kind.root}/") and "." in actual and actual != normalise_path(written).lstrip("/"):
            return self._check.lookalikes.missing(self.document, breach.route, written)
        home = type_of_folder(written.rpartition("/")[0])
        if ".." in written.split("/") or written.startswith("/") or written[1:3] in (":\\", ":/"):
            message = f"{quote(written)} is not a plain path from the package root"
            return problem._replace(message=message, hint=f"put the file under `{kind.root}/`, and list it from there")
        if home and home is not kind:
            return problem._replace(hint=f"list it under `{home.key}`, or move the file to `{kind.root}/`")
        if nearby := self._check.lookalikes.nearest(f"{kind.root}/{written.rpartition('/')[2]}"):
            return problem._replace(hint=f"did you mean {quote(nearby)}?") if "." in nearby else problem
        return problem

    def _allows(self, version: str) -> bool:
        if not self.loads and self.doubts(*RANGE):
            return True
        try:
            return in_range(version, self.model.compatibility)
        except ValueError:
            message = f"{quote(self.model.compatibility)} is not a PEP 440 version range"
            hint = 'write an operator and a version, with commas between clauses: `">=2026.4.11,<2027"`'
            self._refuse_value(Problem(common.INVALID_VALUE, self.document.at(*RANGE), message, hint))
            return True

    def _listings(self) -> list[Listing]:
        listings: dict[tuple[str, str], Listing] = {}
        refused = {entry.problem.place.route for entry in self.entries if entry.upstream}
        for key, paths in as_mapping(as_mapping(self._value).get("contributes")).items():
            for position, written in enumerate(as_list(paths) if key in TYPES else ()):
                if not isinstance(written, str) or ("contributes", key, position) in refused:
                    continue
                listing = Listing(TYPES[key], normalise_path(written), position)
                if listings.setdefault((key, listing.path), listing) is not listing:
                    place, message = self.document.at(*listing.route), f"{quote(listing.path)} is listed twice"
                    self._refuse_value(Problem(rules.CONTRIBUTION_PATH, place, message, "remove this entry"))
        return list(listings.values())

    def _refuse_value(self, problem: Problem) -> None:
        self.refuse(problem, PHASE, {"loc": [str(step) for step in problem.place.route or ()], "type": "value_error"})


def _error_type(breach: Breach) -> str:
    if breach.keyword != "type":
        return _ERROR_TYPES.get(breach.keyword, "value_error")
    expected = breach.schema["type"]
    return _TYPE_ERRORS[expected if isinstance(expected, str) else expected[0]]


def _converted(value: Any) -> Any:
    """Seraph takes `!!binary` UTF-8 for text, and `!!set` for a list."""
    if isinstance(value, dict):
        return {key: _converted(item) for key, item in value.items()}
    if isinstance(value, list | set):
        return [_converted(item) for item in (sorted(value, key=str) if isinstance(value, set) else value)]
    if isinstance(value, bytes) and value.decode(errors="replace").encode() == value:
        return value.decode()
    return value
