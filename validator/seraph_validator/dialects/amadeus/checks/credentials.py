"""Credentials pasted into a manifest: keeping them out of every report, and saying that they are there.

A token can have any shape, so concealment goes by where a text stands. It works on the raw characters, because a
manifest that does not parse, or that repeats a key, holds tokens too.
"""

import contextlib
import json
import re
from collections.abc import Iterator

from seraph_validator.core import credentials
from seraph_validator.core.diagnostics import Diagnostic, Route
from seraph_validator.core.wording import subject
from seraph_validator.dialects.amadeus.model import templates
from seraph_validator.dialects.amadeus.model.manifest import Manifest
from seraph_validator.dialects.amadeus.rules import manifests as rules

_JSON_TOKEN = r'"(?:[^"\\\n]|\\.)*"?|[{}\[\]:,]|[^\s"{}\[\]:,]+'
_SCRIPT_OR_SETTING = r"[a-z_./-]{1,80}\.(?:py|[cm]?js|sh)|[{$ ]{1,3}config\.[a-z_]{1,64}[ }]{0,3}"
_HOME_PATH = r"~(?:/[A-Za-z][a-z]{0,15}){1,4}/?"
_SHORTEST = 6
_ROLES = {"env": "env", "header": "env", "arg": "args", "bearer": "bearer_token", "auth_": "bearer_token"}


class _Scope:
    """An object or array that the scan is inside."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.key = ""
        self.previous = ""
        self.defaults: list[str] = []
        self.is_secret = False


def possible_secrets(source: str, *, parses: bool) -> Iterator[str]:
    """The texts of a manifest that must not be shown."""
    tokens = re.findall(_JSON_TOKEN, source)
    scopes = [_Scope("")]
    closed: list[_Scope] = []
    for token, following in zip(tokens, [*tokens[1:], ""], strict=False):
        scope = scopes[-1]
        if token in ("{", "["):
            scopes.append(_Scope(scope.key or scope.name))
        elif token in ("}", "]") and len(scopes) > 1:
            closed.append(scopes.pop())
        elif following == ":" and token[0] in "\"'":
            scope.key = _decoded(token)
        elif token not in (":", ",", "}", "]"):
            # As written, too: code frames show the escapes.
            for text in {_decoded(token), token.strip("\"'")}:
                yield from _in_value(scope, text)
            scope.previous = _decoded(token)
    for scope in (*closed, *scopes):
        if scope.is_secret:
            yield from (default for default in scope.defaults if default not in ("true", "false", "null"))
        elif not parses or credentials.is_secret_name(scope.name):
            yield from (default for default in scope.defaults if len(default) >= _SHORTEST)
    if not parses:
        # One stray quote turns the scan inside out, so hide whatever is not an ordinary word, name or version.
        runs = re.findall(r"[A-Za-z0-9_.+/=~!@#%^&*-]{8,}", source)
        yield from (run for run in runs if not credentials.is_plain_words(run))


def _decoded(token: str) -> str:
    with contextlib.suppress(ValueError):
        if token.startswith('"'):
            return str(json.loads(token))
    return token.strip("\"'")


def _role(key: str) -> str:
    """The manifest's key that this one stands for, when it is misspelt or comes from another format."""
    return next((role for start, role in _ROLES.items() if key.lower().startswith(start)), key)


def _in_value(scope: _Scope, text: str) -> Iterator[str]:
    where = _role(scope.name) if _role(scope.name) in ("env", "args") or not scope.key else _role(scope.key)
    if where == "secret":
        scope.is_secret = text != "false"
        yield from [text] if len(text) >= _SHORTEST else ()
    elif where == "default" or (where == "value" and scope.name != "options"):
        scope.defaults.append(text)
        yield from _in_url(text) if "://" in text else ()
    elif where == "bearer_token" or (
        credentials.is_secret_name(scope.key) and (where == "env" or scope.name == "config")
    ):
        yield from (piece.removeprefix("Bearer").strip() for piece in _literal_pieces(text))
    elif where in ("url", "homepage", "repository"):
        yield from _in_url(text)
    elif where == "command":
        yield from _in_arguments(" ".join(text.split()[1:]))
    elif where in ("env", "args") and not re.fullmatch("-[bBdEIOPqsSuv]*m", scope.previous):
        yield from _in_arguments(text)


def _literal_pieces(text: str) -> list[str]:
    """What lies around the variables. A token pasted between `${` and `}` is no variable."""
    pieces, done = [], 0
    for variable in templates.variables(text):
        if variable.config_key or credentials.is_plain_words(variable.name):
            pieces.append(text[done : variable.start])
            done = variable.end
    return [*pieces, text[done:]]


def _in_url(url: str) -> Iterator[str]:
    return (found.value for found in credentials.in_address(url))


def _in_arguments(text: str) -> Iterator[str]:
    for index, piece in enumerate(_literal_pieces(text)):
        is_path_in_package = index > 0 and piece.startswith(("/", "\\"))
        value = re.sub(r"^--?[a-z][a-z-]*(?:=|$)", "", piece).strip()
        is_word = len(value) <= 12 and value.isalpha() and value.islower()
        is_harmless = is_path_in_package or is_word or re.fullmatch(f"{_SCRIPT_OR_SETTING}|{_HOME_PATH}", value)
        if len(value) >= _SHORTEST and not is_harmless and "${" not in value:
            yield value


def check_credentials(manifest: Manifest) -> Iterator[Diagnostic]:
    """Where the schema cannot refuse a credential, because ordinary text is allowed there too."""
    for route, server in manifest.contributions("mcp_server"):
        option = ""
        for inner, text in templates.templated_strings(server):
            # An argument is named by the option before it.
            name = option if inner[0] == "args" else str(inner[-1])
            option = text if text.startswith("-") else ""
            if _is_credential(text, name):
                yield _pasted(manifest, (*route, *inner), subject(inner))
    for key, field in manifest.settings().items():
        default = field.get("default")
        is_reported = field.get("secret") or (field["type"] == "url" and "@" in str(default))
        if isinstance(default, str) and not is_reported and _is_credential(default, key):
            yield _pasted(manifest, ("config", key, "default"), subject(("config", key, "default")))


def _is_credential(text: str, name: str) -> bool:
    return any(found.confidence is credentials.Confidence.CERTAIN for found in credentials.in_named_value(name, text))


def _pasted(manifest: Manifest, route: Route, named: str) -> Diagnostic:
    message = f"{named} seems to hold a credential, which everyone who has the package can read"
    hint = 'revoke it; declare a setting with `"secret": true`, and use it in `env` or `bearer_token`'
    return Diagnostic(rules.PASTED_CREDENTIAL, manifest.at(*route), message, hint)
