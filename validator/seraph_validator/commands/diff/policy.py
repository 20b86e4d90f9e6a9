"""`[policy]` in the settings: what any package may ask for without a review."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from seraph_validator.core.addresses import http_host
from seraph_validator.dialects.description import Right
from seraph_validator.dialects.ratings import RISKS, Risk

# With a backslash or a variable before the path, clients may differ on which host is meant.
_PLAIN_HTTPS = re.compile(r"https://[\w.:\[\]-]+([/?#]|$)")


class Policy(NamedTuple):
    tools: tuple[str, ...] = ()
    boundaries: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    grants: tuple[str, ...] = ()
    network: bool = False
    max_risk: Risk = "low"

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Policy":
        table = settings.get("policy", {})
        lists = (tuple(table.get(key, ())) for key in ("tools", "boundaries", "hosts", "grants"))
        tools, boundaries, hosts, grants = lists
        return cls(tools, boundaries, hosts, grants, table.get("network", bool(hosts)), table.get("max-risk", "low"))

    def allows(self, right: Right) -> bool:
        """No policy allows a secret, a command line, a dependency or a build hook."""
        if right.kind == "network":
            return self.network
        if right.kind == "address":
            host = http_host(right.name) if _PLAIN_HTTPS.match(right.name) else None
            return any(host_covers(pattern, host) for pattern in self.hosts if host)
        if right.kind == "os_network":
            return any(host_covers(pattern, right.name) for pattern in self.hosts)
        return right.name in {"tool": self.tools, "boundary": self.boundaries, "grant": self.grants}.get(right.kind, ())

    def allows_risk(self, risk: Risk) -> bool:
        return RISKS.index(risk) <= RISKS.index(self.max_risk)


def host_covers(pattern: str, host: str) -> bool:
    """`*` covers every host, and `*.example.com` those below that name."""
    pattern, host = pattern.lower(), host.lower()
    return pattern in ("*", host) or (pattern.startswith("*.") and host.endswith(pattern[1:]))
