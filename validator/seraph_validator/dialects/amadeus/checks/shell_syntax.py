"""What works on a command line, and not in an MCP server's `args` and `env`: no shell reads those."""

import re
from collections.abc import Iterator

from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.wording import subject
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules.manifests import SHELL_SYNTAX

_SHELLS = ("sh", "bash", "zsh", "dash", "fish", "cmd", "powershell", "pwsh", "wsl", "ssh")
_TAKE_CODE = ("-c", "-e", "-lc", "--eval", "/c", "-Command")
_USE_A_SETTING = "use `${config.KEY}` for what the user supplies, and `${data}` or `${package}` for a folder"
# Pattern, what the string does, and hint. A string is reported for the first that it matches.
_ANYWHERE = (
    (
        r"(?<![\w$\\])\$(?:env:\w|[A-Z_][A-Z0-9_]+\b|[a-z]+_[a-z_]+$)|(?<![\w%])%[A-Za-z_]{2}[\w()]+%(?![0-9A-F]{2})",
        "names a variable of the shell, which nothing expands",
        _USE_A_SETTING,
    ),
    (r"(?:^|=)(?:\$\([^()]+\)|`[^`]+`$)", "holds a command of the shell, which nothing runs", _USE_A_SETTING),
    (r"(?:^|=)~(?:[/\\]|$)", "has a `~`, which only some programs take for the home folder", _USE_A_SETTING),
)
_IN_ARGUMENTS = (
    (
        r"^(?:\|\|?|&&?|;|<|[12&]?>>?(?:&[12]| ?/dev/null| ?[\w./-]+\.(?:log|txt)| ?\$\{data\}\S*)?)$"
        r"| (?:&&|\|\||2>&1)(?: |$)",
        "is syntax of the shell, and reaches the program as an argument",
        "remove it, or do the same inside the server",
    ),
    (
        r"^--?[A-Za-z][\w-]* +\S",
        "holds an option and more, and reaches the program as one argument",
        "make each word an item of `args`",
    ),
    (
        r"""^(?:--?[\w-]+=)?(?:"[^"]*"|'[^']*')$""",
        "is quoted, and the quotes reach the program",
        "remove them: an item with spaces needs none",
    ),
)


def check_shell_syntax(manifest: Manifest, route: Route, text: str) -> Iterator[Diagnostic]:
    """`route` leads to an item of `args` or a value of `env`."""
    patterns = list(_ANYWHERE)
    if route[3] == "args":
        server = manifest.get(*route[:3])
        before = [server.get("command", ""), *server["args"][: route[4]]]
        if before[-1] in _TAKE_CODE or any(str(word).lower().removesuffix(".exe") in _SHELLS for word in before):
            return
        following = server["args"][route[4] :][1:] or ["-"]
        if text in ("|", ";", "<", ">") and str(before[-1]).startswith("-") and str(following[0]).startswith("-"):
            return  # an option's value, as in `--separator |`
        patterns += _IN_ARGUMENTS
    for pattern, predicate, hint in patterns:
        if re.search(pattern, text):
            yield Diagnostic(SHELL_SYNTAX, manifest.at(*route), f"{subject(route[3:])} {predicate}", hint)
            return
