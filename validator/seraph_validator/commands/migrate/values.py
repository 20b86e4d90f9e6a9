"""The texts of an MCP server's definition, with their variables recognised and their credentials taken out."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from seraph_validator.core import credentials
from seraph_validator.core.credentials.names import named_values
from seraph_validator.core.credentials.placeholders import is_placeholder
from seraph_validator.core.randomness import looks_random
from seraph_validator.core.values import as_text
from seraph_validator.dialects.migration import Setting, Value, likely, settings_in

PROJECT = Setting("project", "project folder")
LONGEST_TEXT = 16_384
"""No host takes a longer value, and the bound keeps the patterns quick."""

_VARIABLE = re.compile(
    r"\$\{\{\s*(?:\w+\.)?(?P<asked>\w{1,100})\s*\}\}"
    r"|\$\{(?:(?P<scope>\w{1,20}):(?!-))?(?P<name>[\w./-]{1,100}?)(?::-(?P<default>[^{}]{0,4000}))?\}"
    r"|\{env:(?P<braced>\w{1,100})\}"
    r"|(?<![^\s=])(?:\$(?P<bare>[A-Z_][A-Z0-9_]{1,99})|%(?P<windows>[A-Z_][A-Z0-9_]{2,99})%)(?![^\s/\\])"
)
_PROJECT_NAMES = ("workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT", "extensionPath")
_SECRET_WORD = (
    r"(?i)token(?!s|iz)|secret|passw|credential|apikey|(?<![a-z])(?:keys?|pass|pwd?|pat|pin|auth|bearer)(?![a-z])"
)
# A name that ends so says something about a credential, and is not one.
_ABOUT_A_SECRET = (
    r"(?i)(?:mode|type|method|url|uri|host|file|path|dir|name|user|enabled|limit|endpoint|ttl|client.?id)$"
)
_HOLDS_A_PASSWORD = (
    r"(?i)dsn$|connection_?string|(?:database|db|redis|mongo|postgres|mysql|amqp)_ur[li]$|webhook(?:[_-]?ur[li])?$"
)
_PASSWORD_IN_ADDRESS = r"(?<![\w.%+-])[\w.%+-]{0,200}:(?!//)([^\s/]{1,400})@(?=[\w(\[])"
_TO_FILL_IN = r"<[\w .-]{1,100}>"


def is_secret_name(name: str) -> bool:
    """Wider than the validator's test, since asking for a value does less harm than copying a credential."""
    name = name[-100:]
    has_word = re.search(_SECRET_WORD, name) and not re.search(_ABOUT_A_SECRET, name)
    return bool(has_word or credentials.is_secret_name(name) or re.search(_HOLDS_A_PASSWORD, name))


class ValueReader:
    def __init__(self, inputs: Mapping[str, Mapping[str, Any]], known: credentials.Masker, secrets: set[str]) -> None:
        """`inputs` are the values that VS Code asks for, by id. What is taken out is added to `secrets`."""
        self._inputs = inputs
        self._known = known
        self._secrets = secrets

    def text(self, name: str, text: str) -> Value:
        """An address or an argument. Only the parts that are credentials are taken out."""
        if is_secret_name(name) and text.lower() not in ("", "true", "false"):
            return self._secret(name, text)
        if re.fullmatch(_TO_FILL_IN, text) and not self.holds_credential(text):
            return (Setting("input", text[1:-1]),)
        # Variables are blanked, so that a credential keeps its place and its label.
        literal = _VARIABLE.sub(lambda match: "${".ljust(len(match[0]) - 1, "x") + "}", text)
        parts: list[str | Setting] = []
        done = 0
        for start, end in sorted(self._spans(literal), key=lambda span: (span[0], -span[1])):
            if end <= done or "${" in literal[start:end]:
                continue
            removed = self._removed(_label(text, start, end) or name, text[start:end])
            # One that overlaps the last is a part of it.
            parts += [*self._split(text[done:start]), removed] if start >= done else []
            done = end
        return (*parts, *self._split(text[done:]))

    def variable(self, name: str, text: str) -> Value:
        """An environment variable. One with a credential in it, such as a database's address, is secret as a whole."""
        value = self.text(name, text)
        is_partly_removed = value[1:] and any(each.origin == "removed" for each in settings_in(value))
        return (Setting("removed", name, is_secret=True),) if is_partly_removed else value

    def header(self, name: str, text: str) -> Value:
        scheme, text = credentials.auth_scheme(text), text.strip()
        literal = _VARIABLE.sub("${x}", text)
        if is_secret_name(name) or any(credentials.in_header(name, literal)) or any(self._known.spans(text)):
            return (*filter(None, [scheme]), *self._secret(name, text[len(scheme) :]))
        return self._split(text)

    def holds_credential(self, text: str) -> bool:
        return bool(likely(credentials.in_text(text, is_source=False))) or any(self._known.spans(text))

    def note_secret(self, text: str) -> None:
        """A word, a path or a placeholder would be found by chance in other files."""
        if "://" in text:
            self._secrets.update(text[start:end] for start, end in self._spans(text) if not text[start:end].isalpha())
        elif not is_placeholder(text) and not re.fullmatch(r"[A-Za-z][a-z]*|[~./].*", text):
            self._secrets.add(text)

    def _secret(self, name: str, text: str) -> Value:
        value = self._split(text)
        literal = "".join(part for part in value if isinstance(part, str))
        if not settings_in(value) or not re.fullmatch(r"(?:[\w-]{1,20}=|[ :;,])*", literal[:200]):
            return (self._removed(name, text),)
        for setting in settings_in(value):
            self.note_secret(setting.default)
        return tuple(part._replace(is_secret=True, default="") if isinstance(part, Setting) else part for part in value)

    def _removed(self, name: str, text: str) -> Setting:
        self.note_secret(text.removeprefix(credentials.auth_scheme(text)))
        return Setting("removed", name.lstrip("-") or "key", is_secret=True)

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        found = [(each.start, each.value) for each in likely(credentials.in_named_value("", text))]
        for start, value in (*found, *((each.start, each.value) for each in named_values(text, is_source=True))):
            # The other parameters of an address or a connection string are no part of it.
            yield start, start + len(re.split(r"[&;][\w ]{1,40}=", value, maxsplit=1)[0])
        yield from self._known.spans(text)
        if "@" in text and ("://" in text or "@tcp(" in text):
            yield from (match.span(1) for match in re.finditer(_PASSWORD_IN_ADDRESS, text))
        for match in re.finditer(r"(?<![\w-])([\w-]{1,80})=([^\s&;#]+)", text):
            if is_secret_name(match[1]):
                yield match.span(2)
        words = re.finditer(r"^[A-Za-z0-9+][A-Za-z0-9+/]{23,}=*$|[\w+-]{16,}(?:=+$)?", text)
        yield from (match.span() for match in words if _is_opaque(match[0], text))

    def _split(self, text: str) -> Value:
        parts: list[str | Setting] = []
        done = 0
        for match in _VARIABLE.finditer(text):
            parts += [text[done : match.start()], self._setting(match)]
            done = match.end()
        return tuple(filter(None, [*parts, text[done:]]))

    def _setting(self, match: re.Match[str]) -> str | Setting:
        name = next(filter(None, match.group("asked", "name", "braced", "bare", "windows")))
        if name in ("/", "pathSeparator"):
            return "/"
        if name in _PROJECT_NAMES or match["scope"] == "workspaceFolder":
            return PROJECT
        if self.holds_credential(name):
            return self._removed("", name)
        asked = self._inputs.get(name, {}) if match["scope"] == "input" else {}
        default = match["default"] or _storable(asked.get("default"))
        description = _storable(asked.get("description"))
        is_secret = bool(asked.get("password") or is_secret_name(name) or any(self._spans(default)))
        if is_secret:
            self.note_secret(default)
        return Setting(
            "environment" if match["scope"] in (None, "env") and not match["asked"] else "input",
            name,
            is_secret,
            "" if is_secret or "${" in default else default,
            "" if self.holds_credential(description) else description,
        )


def _storable(value: object) -> str:
    """JSON can hold half a character, and UTF-8 cannot."""
    return as_text(value)[:4000].encode(errors="replace").decode()


def _label(text: str, start: int, end: int) -> str:
    """What a text calls the credential that stands in it."""
    before = re.search(r"([A-Za-z][\w-]*)[=:] ?$", text[max(start - 40, 0) : start])
    return "password" if text.startswith("@", end) else before[1] if before else ""


def _is_opaque(word: str, text: str) -> bool:
    """A key with no issuer's prefix and no telling name. A pinned image or commit is none."""
    is_hex = re.fullmatch(r"(?i)[0-9a-f]{32,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", word)
    return bool(is_hex or looks_random(word)) and not re.search(r"sha256:|git\+|github[.:]", text[:400])
