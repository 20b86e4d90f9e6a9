"""One migrated skill or server, before it joins the others."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from seraph_validator.dialects.migration import Remark


class Part(NamedTuple):
    kind: str
    entry: dict[str, Any]
    """For the manifest's `contributes`."""
    remarks: Sequence[Remark]
    files: Mapping[str, bytes] = {}
    executables: Sequence[str] = ()
    config: Mapping[str, dict[str, Any]] = {}
    """The settings that it uses."""
