"""What a suite is written with. Nothing below this package knows a protocol."""

from seraph_conformance.core.evidence import Evidence, Exchange, conceal
from seraph_conformance.core.outcomes import HarnessError, TargetUnavailable, skip, untestable
from seraph_conformance.core.requirements import Group, Level, Need, Requirement, Suite

__all__ = [
    "Evidence",
    "Exchange",
    "Group",
    "HarnessError",
    "Level",
    "Need",
    "Requirement",
    "Suite",
    "TargetUnavailable",
    "conceal",
    "skip",
    "untestable",
]
