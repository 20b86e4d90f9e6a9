"""Holds what an adapter returns against the types that `HostAdapter` declares."""

import dataclasses
import functools
import re
from typing import Any, get_type_hints

from pydantic import TypeAdapter, ValidationError

from seraph_conformance.amadeus_host.adapter import HostAdapter
from seraph_conformance.core import HarnessError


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
