"""A target for what `migrate` reads. An input's first byte picks the file that the rest is, and the format to write."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from seraph_validator.commands.fix import fix_in_memory
from seraph_validator.commands.migrate import migrate
from seraph_validator.dialects.amadeus.model.package import Layout
from seraph_validator.dialects.scaffolding import Identity
from tests.validator.packages import write_files

SCRATCH = TemporaryDirectory()
IDENTITY = Identity.of("acme.fuzzed", "Fuzzed", None)
SECRET = "opensesame-and-more"
SERVERS = {
    "http": {"type": "http", "url": "https://a.example/${V:-v1}?key=${input:k}", "oauth": {}, "disabled": False},
    "bearer": {"serverUrl": "https://a.example/mcp", "headers": {"Authorization": "Bearer $TOKEN", "Accept": "*/*"}},
    "docker": {"command": "/bin/docker run", "args": ["-e", "PIN=1", "--key=x", "./a"], "envFile": ".env", "cwd": "."},
    "bridge": {"command": ["npx", "mcp-remote", "https://a.example", "--header", "A:${B}"], "env": {"B": "<key>"}},
}
SEEDS = {
    ".mcp.json": [json.dumps({"mcpServers": {name: server}}) for name, server in SERVERS.items()],
    ".vscode/mcp.json": [
        '{"inputs": [{"id": "k"}], // a\n"servers": {"a": {"command": "x", "args": ["${input:k}",]}}}'
    ],
    ".codex/config.toml": ['[mcp_servers.a]\nurl = "https://a.example"\nbearer_token_env_var = "T"\n'],
    "skills/a/SKILL.md": ["---\nname: A b\ndescription: When: asked\nmetadata: {a: [1]}\n---\n[a](b.md) $ARGUMENTS\n"],
}
NAMES = list(SEEDS)
# The files that are not fuzzed. Their credential must be recognised wherever the fuzzer puts it.
FIXED = {"mcp.json": json.dumps({"mcpServers": {"fixed": {"env": {"TOKEN": SECRET}}}}), ".env": "A=b\n"}


def source(data):
    """Nothing is raised, no credential is copied or shown, and what is made has no error."""
    if not data:
        return
    name, dialect = NAMES[data[0] // 2 % len(NAMES)], ("seraph", "amadeus")[data[0] % 2]
    root = write_files(Path(SCRATCH.name, str(NAMES.index(name))), {**FIXED, name: data[1:]})
    (files, _), remarks, _ = migrate(str(root), f"{SCRATCH.name}/package", dialect, IDENTITY)
    assert SECRET not in f"{files} {remarks}"
    if files:
        layout = Layout("folder", list(files)[-1]) if dialect == "amadeus" else None
        checked = fix_in_memory(dialect, files, layout)
        assert not [each.message for each in checked.findings if each.severity == "error"]


def source_seeds():
    for index, texts in enumerate(SEEDS.values()):
        yield from (bytes([2 * index + dialect]) + text.encode() for text in texts for dialect in (0, 1))
