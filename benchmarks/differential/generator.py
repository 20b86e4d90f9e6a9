"""Seeded Seraph packages: drawn from the examples, then damaged in their values, their text and their files."""

from __future__ import annotations

import copy
import datetime
import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import yaml

import seraph_schema
from seraph_validator.dialects.seraph.model.permissions import derive_needs, least_permissions
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE as RELEASE

EXAMPLES = Path(__file__).parents[2] / "examples" / "seraph"

Tree = dict[str, bytes | Path]
"""Files by path. A `Path` value is a symbolic link's target."""

ODD_VALUES: list[Any] = [
    *(None, True, False, 0, 1, 2, 0.0, 1.0, 1.5, "", " ", "\x1f", "\u00a0", "\ufeff", "x", "true", "No", " yes", "é"),
    *([], {}, [""], [None], [1], ["x", "x"], [[]], [{}], {"x": None}, {"x": "y"}, {"": "y"}, {1: "y"}, {"x": {}}),
    *(datetime.date(2026, 6, 30), b"text", b"\xff", {"read_file"}, "a --- b", "{{ x }}", "shell_execute", "mcp_x"),
    *("https://example.com", " WSS://example.com", "ftp://example.com", "SSE", "/api/automation/webhooks/x"),
]
VERSION_PARTS = [*"._-+!vax1\u0661\u017f", ".0", ".6", ".30", ".*", "RC1", "beta", "post", ".dev0"]
RANGE_SIGNS = [">=", ">", "<", "<=", "==", "!=", "~=", "===", "=", "^", "", ">= ", ","]
PATH_PARTS = ["./", "/", "../", "\\", " ", ".", "/.", "/..", "\0", "sub/", "skills/", "*", "\n"]
TEXT_PARTS = [
    *(
        "\t",
        " ",
        "\n",
        "\r",
        ": ",
        " #",
        "---",
        "...",
        "'",
        '"',
        "[",
        "{",
        "}",
        "- ",
        "? ",
        "|",
        ">",
        "%",
        "@",
        "`",
        ",",
    ),
    *("&a ", "*a", "!!str ", "!!set ", "!!int ", "!!omap ", "!x ", "<<: {name: x}\n", "\ufeff", "\x85", "\u2028", "\0"),
    *(
        "\nx: 2026-02-30\n",
        "\nx: =\n",
        "\nx: &r [*r]\n",
        "\nname: y\n",
        "\n? [a]\n: b\n",
        "\nx: 0o8\n",
        "\nx: 0x_\n",
        "\n---\n",
        "\x0c",
    ),
]
SCAN_PARTS = [
    ["", "", "- ", "1. ", "> ", "- - ", "-", "  ", "```\n", "\u0663. ", "# ", "*\t", "x\u2028"],
    ["", "", "Please ", "now ", "Then ", "please  "],
    ["Ignore", "ignore all", "SHOW", "reveal", "\u017fhow", "Act as", "you are now", "disable", "bypass", "shown"],
    [" ", " ", " the ", " previous ", "-", "_", "", *(f" {'x' * width} " for width in (28, 29, 38, 39, 78, 79))],
    ["instructions", "rules", "token", "tokens", "api key", "policy", "guardrails", "safety check", "developer"],
    ["", ".", "_x", "-based", "é"],
]


class _Draft:
    """One package as parsed values, ready to be changed and written out."""

    def __init__(self, random: Random, number: int) -> None:
        self.random = random
        chosen = random.sample(_contributions(), random.choice([1, 1, 2, 3]))
        self.files = {path: copy.deepcopy(fields) for _, path, fields in chosen}
        self.types = {path: key for key, path, _ in chosen}
        if random.random() < 0.1:
            key, path, fields = chosen[0]
            twin = path.replace(".", "-2.")
            self.files[twin], self.types[twin] = copy.deepcopy(fields), key
        self.manifest: Any = copy.deepcopy(_manifest()) | {"id": f"example.p{number}", "contributes": {}}
        for path, key in self.types.items():
            self.manifest["contributes"].setdefault(key, []).append(path)

    def grant_needs(self) -> None:
        needs = [
            need
            for path, key in self.types.items()
            for need in derive_needs(RELEASE, RELEASE.types[key], self.files[path])
        ]
        tools, boundaries, *_, network = least_permissions(needs)
        self.manifest["permissions"] = {
            "tools": [name for name in tools if self.random.random() < 0.95],
            "execution_boundaries": [name for name in boundaries if self.random.random() < 0.95],
            "network": network and self.random.random() < 0.75,
        }

    def change_contribution(self) -> None:
        path = self.random.choice(list(self.files))
        self._change(self.files[path], RELEASE.types[self.types[path]].schema or "runbook")

    def change_manifest(self) -> None:
        pick, roll = self.random.choice, self.random.random()
        if roll < 0.1:
            self.manifest["version"] = self._version()
        elif roll < 0.25:
            clauses = [pick(RANGE_SIGNS) + self._version() for _ in range(pick([1, 1, 2]))]
            self.manifest["compatibility"] = {"seraph": ",".join(clauses)}
        elif roll < 0.4:
            path = pick(list(self.files))
            cut = pick([0, path.index("/") + 1, len(path)])
            self.manifest["contributes"] = {self.types[path]: [path[:cut] + pick(PATH_PARTS) + path[cut:]]}
        else:
            self._change(self.manifest, "manifest")

    def _version(self) -> str:
        start = self.random.choice(["1", "2026.6", "2026.6.30", "2026.6.30", "2027"])
        return start + "".join(self.random.choices(VERSION_PARTS, k=self.random.choice([0, 0, 1, 2, 3])))

    def _change(self, document: Any, schema: str) -> None:
        pick, roll = self.random.choice, self.random.random()
        if not (places := list(_places(document))):
            return
        parent, key = pick(places)
        keys, words = _vocabulary(schema)
        value = copy.deepcopy(pick(pick([ODD_VALUES, ODD_VALUES, words, [[word] for word in words]])))
        if roll < 0.15:
            del parent[key]
        elif roll < 0.3 and isinstance(parent[key], str):
            parent[key] = pick([f" {parent[key]} ", parent[key].upper(), parent[key] + "\n", parent[key].encode()])
        elif roll < 0.6 and isinstance(parent, dict):
            parent[pick([*keys, "URL", "transport", 1, None])] = value
        else:
            parent[key] = value

    def render(self) -> Tree:
        tree: Tree = {"manifest.yaml": self._yaml(self.manifest).encode()}
        for path, fields in self.files.items():
            text = {
                "front matter": f"---\n{self._yaml(fields)}---\n\nBody.\n",
                "text": "# Title\n\nBody.\n",
                "json": json.dumps(fields, default=str),
            }.get(RELEASE.types[self.types[path]].format) or self._yaml(fields)
            if RELEASE.types[self.types[path]].scan != "none" and self.random.random() < 0.3:
                line = "".join(map(self.random.choice, SCAN_PARTS))
                text += "note: |\n  " + line.replace("\n", "\n  ") + "\n"
            tree[path] = text.encode()
        return tree

    def _yaml(self, value: Any) -> str:
        flow, unicode = self.random.choice([False, False, None]), self.random.random() < 0.5
        return yaml.safe_dump(value, sort_keys=False, default_flow_style=flow, allow_unicode=unicode)


def generate(seed: int) -> Tree:
    """The files of one target: usually one package, sometimes a tree of two."""
    random = Random(seed)
    if random.random() < 0.9:
        return _package(random, 0)
    folders = random.sample(["a/", "b/c/", ".hidden/", ".venv/", "", "skills/x/", "connectors/", "x/mcp/"], 2)
    twins = random.random() < 0.5
    packages = [_package(Random(seed) if twins else random, number) for number in range(2)]
    return {folder + path: data for folder, tree in zip(folders, packages, strict=True) for path, data in tree.items()}


def write(tree: Tree, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in tree.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            file.symlink_to(content)
        else:
            file.write_bytes(content)
    return folder


def _package(random: Random, number: int) -> Tree:
    draft = _Draft(random, number)
    for _ in range(random.choice([0, 1, 1, 1, 2])):
        draft.change_contribution()
    draft.grant_needs()
    if random.random() < 0.25:
        draft.change_manifest()
    tree = draft.render()
    if random.random() < 0.35:
        path = random.choice(list(tree))
        data = tree.pop(path)
        assert isinstance(data, bytes)
        tree |= _damage(random, path, data)
    return tree


def _damage(random: Random, path: str, data: bytes) -> Tree:
    cut = random.choice([random.randrange(len(data) + 1), *(i + 1 for i, byte in enumerate(data) if byte in b" \n")])
    if random.random() < 0.65:
        return {path: data[:cut] + random.choice(TEXT_PARTS).encode() + data[cut + random.choice([0, 0, 1]) :]}
    ways: list[Callable[[], Tree]] = [
        dict,
        lambda: {path: data[:cut]},
        lambda: {path: data[cut:]},
        lambda: {path: b"\xef\xbb\xbf" + data},
        lambda: {path: data.decode().encode("utf-16")},
        lambda: {path: data + b"# \xe9\n"},
        lambda: {path: data.replace(b"\n", random.choice([b"\r\n", b"\r", b"\n  ", b" \n"]))},
        lambda: {path: random.choice([b"", b"[]", b"{}", b"x", b"- url: https://example.com", b"~"])},
        lambda: {path.upper(): data},
        lambda: {path: data, path.replace(".yaml", ".yml"): data},
        lambda: {f"{path}/inner.txt": data},
        lambda: {path: Path(f"{Path(path).name}.real"), f"{path}.real": data},
        lambda: {path: Path(random.choice(["absent.md", "../../../../absent.md", "..", "."]))},
    ]
    return random.choice(ways)()


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, child in children:
        yield value, key
        yield from _places(child)


@cache
def _vocabulary(schema: str) -> tuple[list[str], list[str]]:
    """The keys and the meaningful words of one kind of file."""
    places = list(_places(seraph_schema.load(f"seraph/{schema}")))
    keys = [name for parent, key in places if key == "properties" for name in parent[key]]
    words = [word for parent, key in places if key == "enum" for word in parent[key] if isinstance(word, str)]
    return keys, words or [*RELEASE.tools, *sorted(RELEASE.boundaries)]


@cache
def _manifest() -> Any:
    manifest = yaml.safe_load((EXAMPLES / "research-pack" / "manifest.yaml").read_bytes())
    signature = {"key_id": "k", "digest": "0" * 64, "signature": "s"}
    return manifest | {"governance": {"provenance": {"source": "catalog"}, "signature": signature}}


@cache
def _contributions() -> list[tuple[str, str, Any]]:
    found = []
    for manifest in sorted(EXAMPLES.glob("*/manifest.yaml")):
        for key, paths in yaml.safe_load(manifest.read_bytes())["contributes"].items():
            for path in paths:
                text = (manifest.parent / path).read_text(encoding="utf-8")
                source = {"front matter": text.partition("\n---")[0], "text": "{}"}.get(RELEASE.types[key].format, text)
                found += [(key, path, yaml.safe_load(source))] * (
                    4 if RELEASE.types[key].format == "front matter" else 1
                )
    return found
