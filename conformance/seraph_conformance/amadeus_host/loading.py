"""Loads the adapter that `--amadeus-host` names, and checks it and its results against `HostAdapter`."""

import dataclasses
import functools
import re
import sys
import traceback
from collections.abc import Callable
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from seraph_conformance.amadeus_host.adapter import BASIC_METHODS, METHODS_BY_CLAIM, Claims, HostAdapter
from seraph_conformance.core import HarnessError

REFERENCE = "seraph_conformance.amadeus_host.reference.adapter:ReferenceAdapter"

AdapterFactory = Callable[[], HostAdapter]


class BadAdapter(Exception):
    pass


def load_adapter(target: str, folder: Path) -> tuple[AdapterFactory, Claims]:
    """The class or function that `MODULE:ADAPTER` names, and what its adapters claim. MODULE may lie in `folder`."""
    module_name, _, name = (REFERENCE if target == "reference" else target).rpartition(":")
    if module_name.endswith(".py"):
        dotted = ".".join(Path(module_name).with_suffix("").parts)
        raise BadAdapter(f"name a module, not a file: {dotted}:{name}")
    if not all(part.isidentifier() for part in [*module_name.split("."), name]):
        raise BadAdapter("expected `reference` or MODULE:ADAPTER, such as my_adapter:MyAdapter")
    if target != "reference" and str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
        invalidate_caches()
    factory = _find(module_name, name, folder)
    try:
        adapter = factory()
    except Exception as error:
        raise BadAdapter(f"calling {name}() with no arguments raised {describe_error(error)}") from error
    _check(adapter, name)
    return factory, adapter.claims


def _find(module_name: str, name: str, folder: Path) -> AdapterFactory:
    try:
        module = import_module(module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{module_name}.".startswith(f"{error.name}."):
            raise BadAdapter(f"there is no module {module_name} in {folder} or on Python's path") from error
        raise BadAdapter(f"importing {module_name} raised {describe_error(error)}") from error
    if not hasattr(module, name):
        own = [key for key, value in vars(module).items() if _is_adapter_class(value, module_name)]
        raise BadAdapter(f"{module_name} has no {name}" + (f"; it has {', '.join(own)}" if own else ""))
    factory: AdapterFactory = getattr(module, name)
    if not callable(factory):
        raise BadAdapter(f"{name} must be a class or a function, since each check gets a new adapter")
    return factory


def _is_adapter_class(value: object, module_name: str) -> bool:
    return isinstance(value, type) and issubclass(value, HostAdapter) and value.__module__ == module_name


def _check(adapter: object, name: str) -> None:
    if not isinstance(adapter, HostAdapter):
        raise BadAdapter(
            f"{name}() must give a seraph_conformance.amadeus_host.HostAdapter, not {type(adapter).__name__}"
        )
    claims = getattr(adapter, "claims", None)
    if not isinstance(claims, Claims):
        raise BadAdapter(f'{name} needs its claims, such as: claims = Claims(kinds=["tts"])')
    needed = dict.fromkeys(BASIC_METHODS, "")
    for claim in [*claims.kinds, *claims.features]:
        needed |= dict.fromkeys(METHODS_BY_CLAIM.get(claim, ()), f' (for its claim "{claim}")')
    if missing := [method + why for method, why in needed.items() if _is_missing(adapter, method)]:
        raise BadAdapter(f"{name} lacks these methods: {', '.join(missing)}")


def _is_missing(adapter: HostAdapter, method: str) -> bool:
    return getattr(getattr(adapter, method), "__func__", None) is getattr(HostAdapter, method)


def describe_error(error: BaseException) -> str:
    """The error, with its last place in the user's own code."""
    not_own = (str(Path(__file__).parent), str(Path(traceback.__file__).parent), "<")
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(not_own)]
    place = f" ({own[-1].filename}, line {own[-1].lineno})" if own and not isinstance(error, SyntaxError) else ""
    return f"{type(error).__name__}: {error}{place}"


def typed_result(method: str, value: object) -> Any:
    """`value` as the type that the method returns. A dict will do for a dataclass."""
    returns = _return_type(method)
    if returns is type(None):
        return None
    try:
        return _reader(returns).validate_python(_plain(value))
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"`{'.'.join(map(str, first['loc']))}`: {first['msg']}" if first["loc"] else f"It gave {value!r:.80}"
        name = returns.__name__ if isinstance(returns, type) else re.sub(r"\w+\.", "", str(returns))
        raise HarnessError(f"The adapter's {method}() must return {name}. {problem}.") from None


def _plain(value: object) -> object:
    """pydantic would take an instance of the right class without looking at its fields."""
    return dataclasses.asdict(value) if dataclasses.is_dataclass(value) and not isinstance(value, type) else value


@functools.cache
def _return_type(method: str) -> Any:
    return get_type_hints(getattr(HostAdapter, method))["return"]


@functools.cache
def _reader(returns: Any) -> TypeAdapter[Any]:
    return TypeAdapter(returns)
