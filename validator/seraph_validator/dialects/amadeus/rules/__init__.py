"""The rules of the Amadeus dialect, and builders for their examples: files to lay over a small valid package."""

import json
from functools import partial

from seraph_validator.core.diagnostics import Rule

amadeus_rule = partial(Rule, dialect="amadeus")

# With these the light base passes; it does not by itself.
_READABLE = {"--faint": "#5B6470"} | dict.fromkeys(
    ("--selection-bg", "--subtle-fill", "--selected-fill", "--focus-fill"), "#F0F2F5"
)


def manifest(**keys: object) -> dict[str, str]:
    lines = ",\n".join(f'  "{key}": {json.dumps(value)}' for key, value in keys.items())
    return {"amadeus-extension.json": f"{{\n{lines}\n}}\n"}


def contributing(**kinds: object) -> dict[str, str]:
    return manifest(contributes=kinds)


def with_python(requires_python: str = ">=3.12", entry: str | None = None, **keys: object) -> dict[str, str]:
    runtime = {"kind": "python", "requires_python": requires_python} | ({"entry": entry} if entry else {})
    return manifest(runtime=runtime, **keys)


def setting(**field: object) -> dict[str, str]:
    return manifest(config={"style": {"title": "Style", **field}})


def stdio(command: str) -> dict[str, str]:
    return contributing(mcp_server=[server("stdio", command=command)])


def http(url: str, config: object = None, **fields: str) -> dict[str, str]:
    contributes = {"mcp_server": [server("http", url=url, **fields)]}
    return manifest(contributes=contributes, **({"config": config} if config else {}))


def theme(tokens: dict[str, str]) -> dict[str, str]:
    day = {"id": "day", "contract": "amadeus.ui.theme/v0", "base": "classic", "tokens": tokens | _READABLE}
    return contributing(theme=[day])


def skill_file(folder: str, name: str = "", more: str = "") -> dict[str, str]:
    return {
        f"skills/{folder}/SKILL.md": f"---\nname: {name or folder}\ndescription: Tidy notes\n{more}---\nGroup them.\n"
    }


def server(transport: str, **fields: object) -> dict[str, object]:
    return {"id": "notes", "contract": "amadeus.mcp-server/v0", "transport": transport, **fields}
