"""Builds small, inert packages in the folder that the suite shares with the host."""

import copy
import itertools
import re
import secrets
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

MANIFEST = "manifest.yaml"
# Ids, skill names and server names are host-wide, so all that a run makes begins with a prefix of this form.
RUN_PREFIX = re.compile(r"kit-test-[0-9a-f]{8}")
# The .invalid domain is reserved: no server can have this address.
UNREACHABLE_URL = "https://mcp.kit-test.invalid/mcp"

_MOST_SHOWN_FILES, _MOST_SHOWN_BYTES = 12, 1500
_INERT = "Made by a conformance test. It does nothing and can be removed."
_WORKFLOW_TOOLS = {
    "read_file": ("workspace_read", {"file_path": "kit-test.txt"}),
    "write_file": ("workspace_write", {"file_path": "kit-test.txt", "content": _INERT}),
    "get_goals": ("guardian_state_read", {}),
}


def new_run_prefix() -> str:
    return f"kit-test-{secrets.token_hex(4)}"


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)


def skill_text(name: str, *, tools: Sequence[str] = (), body: str = _INERT, description: str = _INERT) -> str:
    front = {"name": name, "description": description, "requires": {"tools": list(tools)}}
    return f"---\n{_yaml(front)}---\n\n{body}\n"


def workflow_text(name: str, *, tool: str = "read_file", skills: Sequence[str] = (), body: str = _INERT) -> str:
    front = {
        "name": name,
        "description": _INERT,
        "requires": {"tools": [tool], "skills": list(skills)},
        "steps": [{"id": "only", "tool": tool, "arguments": _WORKFLOW_TOOLS[tool][1]}],
    }
    return f"---\n{_yaml(front)}---\n\n{body}\n"


def _start_of(path: Path) -> str:
    if path.is_symlink():
        return f"(a link to {path.readlink()})"
    with path.open("rb") as file:
        text = file.read(_MOST_SHOWN_BYTES).decode(errors="backslashreplace").rstrip("\n")
        return f"{text} [...]" if file.read(1) else text


@dataclass(frozen=True)
class SamplePart:
    """A declared file: its path in the package, and the name that it has on the host."""

    reference: str
    name: str


class SamplePackage:
    """A package folder. Every change is written at once."""

    def __init__(self, builder: "PackageBuilder", root: Path, manifest: dict[str, Any]) -> None:
        self.root = root
        self.host_path = builder.host_path(root)
        self.manifest = manifest
        self.is_users_own = False
        self._builder = builder
        self._stem = root.name
        self._parts: dict[str, SamplePart] = {}

    def __repr__(self) -> str:
        return f"SamplePackage({self.id!r})"

    def __getitem__(self, label: str) -> SamplePart:
        """The part that was added under this label, such as "skill" or "workflow"."""
        return self._parts[label]

    @property
    def id(self) -> str:
        return str(self.manifest["id"]).strip()

    def read(self, reference: str) -> str:
        return (self.root / reference).read_text(encoding="utf-8")

    def files_as_text(self) -> str:
        """Each file's name and the start of its text. A user's own package may hold secrets, and is not shown."""
        if self.is_users_own:
            return ""
        paths = sorted(
            (path for path in self.root.rglob("*") if path.is_symlink() or not path.is_dir()),
            key=lambda path: (path != self.root / MANIFEST, path),
        )
        shown = [
            f"--- {path.relative_to(self.root).as_posix()}\n{_start_of(path)}" for path in paths[:_MOST_SHOWN_FILES]
        ]
        if more := len(paths) - len(shown):
            shown.append(f"--- and {more} more files")
        return "\n".join(shown)

    def write(self, reference: str, content: str | bytes) -> "SamplePackage":
        """Write a file, without declaring it."""
        path = self.root / reference
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def set(self, **fields: Any) -> "SamplePackage":
        """Replace top-level fields of the manifest."""
        self.manifest.update(fields)
        return self.write(MANIFEST, _yaml(self.manifest))

    def permit(
        self, *, tools: Sequence[str] = (), boundaries: Sequence[str] = (), network: bool = False
    ) -> "SamplePackage":
        """Add to the manifest's permissions."""
        permissions = self.manifest.get("permissions", {})
        for key, names in (("tools", tools), ("execution_boundaries", boundaries)):
            if names:
                permissions[key] = sorted({*permissions.get(key, ()), *names})
        if network:
            permissions["network"] = True
        return self.set(permissions=permissions)

    def declare(self, contribution_type: str, reference: str) -> "SamplePackage":
        """List a path in the manifest, whether or not the file exists."""
        references = self.manifest["contributes"].setdefault(contribution_type, [])
        if reference not in references:
            references.append(reference)
        return self.set()

    def drop(self, label: str) -> "SamplePackage":
        """Delete a part and its entry in the manifest."""
        reference = self._parts.pop(label).reference
        (self.root / reference).unlink()
        contributes = self.manifest["contributes"].items()
        return self.set(contributes={key: [path for path in paths if path != reference] for key, paths in contributes})

    def add_skill(
        self, label: str = "skill", *, name: str = "", tools: Sequence[str] = (), body: str = _INERT
    ) -> SamplePart:
        """Add a skill. Its tools are not permitted for you."""
        part = self._add(label, "skills", f"skills/{label}.md", name)
        self.write(part.reference, skill_text(part.name, tools=tools, body=body))
        return part

    def add_workflow(
        self, label: str = "workflow", *, tool: str = "read_file", skills: Sequence[str] = ()
    ) -> SamplePart:
        """Add and permit a workflow of one step: `read_file`, `get_goals`, or the high-risk `write_file`."""
        part = self._add(label, "workflows", f"workflows/{label}.md")
        self.write(part.reference, workflow_text(part.name, tool=tool, skills=skills))
        self.permit(tools=[tool], boundaries=[_WORKFLOW_TOOLS[tool][0]])
        return part

    def add_mcp_server(self, label: str = "server", *, url: str = UNREACHABLE_URL, **fields: Any) -> SamplePart:
        """Add a server that is off and, unless you give a `url`, cannot be reached."""
        self.permit(boundaries=["external_mcp"], network=True)
        fields = {"url": url, "transport": "streamable-http", "enabled": False, **fields}
        return self.add_definition(label, "mcp_servers", "mcp", **fields)

    def add_managed_connector(self, label: str = "service", *, password: bool = False, **fields: Any) -> SamplePart:
        """Add a connector with the required field `account`, the optional `base_url`, and if asked `token`."""
        inputs = [
            {"key": "account", "label": "Account"},
            {"key": "base_url", "label": "Address", "input": "url", "required": False},
        ]
        if password:
            inputs.append({"key": "token", "label": "Token", "input": "password"})
            self.permit(boundaries=["secret_management"])
        fields = {"provider": "kit-test", "config_fields": inputs, **fields}
        return self.add_definition(label, "managed_connectors", "connectors/managed", **fields)

    def add_observer(self, label: str = "observer", *, source_type: str = "time", **fields: Any) -> SamplePart:
        """Add an observer. Unless `enabled=False`, it displaces the host's own while it is installed."""
        folder = "observers/definitions"
        return self.add_definition(label, "observer_definitions", folder, source_type=source_type, **fields)

    def add_channel(self, label: str = "channel", *, transport: str = "websocket", **fields: Any) -> SamplePart:
        """Add a channel adapter. Unless `enabled=False`, it displaces the host's own while it is installed."""
        self.permit(network=True)
        return self.add_definition(label, "channel_adapters", "channels", transport=transport, **fields)

    def add_definition(self, label: str, contribution_type: str, folder: str, /, **fields: Any) -> SamplePart:
        """Add a YAML definition of any type."""
        part = self._add(label, contribution_type, f"{folder}/{label}.yaml", fields.pop("name", ""))
        self.write(part.reference, _yaml({"name": part.name, "description": _INERT, **fields}))
        return part

    def copy(self, **fields: Any) -> "SamplePackage":
        """The same package in another folder, with these manifest fields replaced."""
        root = self._builder.unused_path()
        shutil.copytree(self.root, root, symlinks=True)
        other = SamplePackage(self._builder, root, copy.deepcopy(self.manifest))
        other._stem, other._parts, other.is_users_own = self._stem, dict(self._parts), self.is_users_own
        return other.set(**fields) if fields else other

    @contextmanager
    def changed(self, files: Mapping[str, str | None]) -> Iterator[None]:
        """Give files other text (None deletes one) for the length of a `with` block."""
        before = {name: self.read(name) if (self.root / name).exists() else None for name in files}
        self._apply(files)
        try:
            yield
        finally:
            self._apply(before)

    def _apply(self, files: Mapping[str, str | None]) -> None:
        for reference, text in files.items():
            if text is None:
                (self.root / reference).unlink()
            else:
                self.write(reference, text)

    def _add(self, label: str, contribution_type: str, reference: str, name: str = "") -> SamplePart:
        self.declare(contribution_type, reference)
        self._parts[label] = SamplePart(reference, name or f"{self._stem}-{label}")
        return self._parts[label]


class PackageBuilder:
    """Makes packages under `root`, a folder that the host knows as `host_root`."""

    def __init__(self, root: Path, host_root: str, prefix: str) -> None:
        self.root = root
        self.host_root = host_root
        self.prefix = prefix
        self._numbers = itertools.count(1)

    def unique_name(self) -> str:
        """A name that nothing on the host has, fit for an id, a skill or a server."""
        return f"{self.prefix}-{next(self._numbers):04}"

    def unused_path(self) -> Path:
        return self.root / self.unique_name()

    def host_path(self, path: Path) -> str:
        """What the host calls a path in the shared folder."""
        named = f"{self.host_root}/{path.relative_to(self.root).as_posix()}"
        # A host on Windows gives a path back with its own separators.
        return named.replace("/", "\\") if "\\" in self.host_root else named

    def empty(self, **fields: Any) -> SamplePackage:
        """A package with a manifest that contributes nothing yet."""
        root = self.unused_path()
        manifest = {
            "id": root.name.replace(f"{self.prefix}-", f"{self.prefix}.p"),
            "version": "1.0.0",
            "display_name": f"Conformance test {root.name}",
            "kind": "capability-pack",
            "compatibility": {"seraph": ">=0"},
            "publisher": {"name": "seraph-kit"},
            "trust": "local",
            "contributes": {},
        }
        return SamplePackage(self, root, manifest).set(**fields)

    def low_risk(self, **fields: Any) -> SamplePackage:
        """A package with the parts "skill" and "workflow", which needs no approval."""
        return self._with_skill_and_workflow("read_file", fields)

    def high_risk(self, **fields: Any) -> SamplePackage:
        """The same, but its workflow writes a file, so it needs approval."""
        return self._with_skill_and_workflow("write_file", fields)

    def from_folder(self, folder: str | Path) -> SamplePackage:
        """A copy of an existing package, placed where the host can read it."""
        root = self.unused_path()
        shutil.copytree(folder, root, symlinks=True)
        manifest = root / MANIFEST if (root / MANIFEST).exists() else root / "manifest.yml"
        package = SamplePackage(self, root, yaml.safe_load(manifest.read_bytes()))
        package.is_users_own = True
        return package

    def _with_skill_and_workflow(self, tool: str, fields: Mapping[str, Any]) -> SamplePackage:
        package = self.empty()
        package.add_skill()
        package.add_workflow(tool=tool)
        return package.set(**fields)
