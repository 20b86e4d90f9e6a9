"""A repository of packages, and changes to it: some that the gate must stop, and some that it must let through."""

import json
import shutil

from tests.distribution.repositories import Repository
from tests.validator.amadeus import builders
from tests.validator.ci.packages import SOUND, renamed
from tests.validator.packages import scaffold, seraph_package, write_files

NOTES, SERVERS, VOICE = "packs/notes", "packs/servers", "packs/voice"
MANIFEST = f"{NOTES}/manifest.yaml"
VOICE_MANIFEST, PYPROJECT = f"{VOICE}/src/notes/amadeus-extension.json", f"{VOICE}/pyproject.toml"
TOKEN_HEADER = "headers:\n  Authorization: Bearer ${vault:token}\n"
FORMAT_2 = """\
schema_version: 2
id: acme.notes
version: 2.0.0
publisher: {name: Acme}
compatibility: {seraph: ">=2026.10.7"}
contributes: {skills: [skills/notes.md]}
authority: {approval: always}
resources: {inference_priority: background, max_inference_cost_microusd: 0}
data_policy: {}
"""
A_TOOL = "permissions: {tools: [write_file]}\n"


def catalogue(root):
    """Committed, with settings that the repository protects."""
    repository = Repository(root)
    write_files(root / NOTES, SOUND)
    write_files(root / "packs/flows", scaffold("acme.flows", "Flows", ["workflows"]))
    write_files(root / "packs/drafts/greedy", renamed(SOUND, "greedy"))
    append("packs/drafts/greedy/manifest.yaml", A_TOOL)(root)
    servers = "id: acme.servers\ncontributes: {mcp_servers: [mcp/a.yaml, mcp/b.yaml]}\n"
    servers += "permissions: {execution_boundaries: [external_mcp], network: true}\n"
    files = {f"mcp/{name}.yaml": f"name: {name}\nurl: https://{name}.example.com/mcp\n" for name in "ab"}
    seraph_package(root / SERVERS, files | {"manifest.yaml": servers, "mcp/a.yaml": files["mcp/a.yaml"] + TOKEN_HEADER})
    shutil.rmtree(root / SERVERS / "skills")
    server = {"id": "a", "contract": "amadeus.mcp-server/v0", "transport": "stdio", "command": "${python}"}
    contributes = {"mcp_server": [server | {"args": ["-m", "notes"]}]}
    pyproject = builders.PYPROJECT.replace('"1.0.0"\n', '"1.0.0"\ndependencies = ["httpx>=0.27"]\n')
    pyproject += '\n[tool.hatch.build.targets.wheel]\npackages = ["src/notes", "src/helpers"]\n'
    builders.project(root / VOICE, pyproject, runtime=builders.PYTHON, contributes=contributes)
    write_files(root / VOICE, {"src/helpers/__init__.py": "", "tests/test_it.py": ""})
    write_files(root / VOICE, {"src/notes/__main__.py": "input()\n"})
    settings = '[tool.seraph-kit]\nexclude = ["packs/drafts"]\n\n[tool.seraph-kit.policy]\n'
    write_files(root, {"pyproject.toml": settings + 'tools = ["read_file"]\nboundaries = ["workspace_read"]\n'})
    repository.commit()
    return repository


def write(files):
    return lambda root: write_files(root, files)


def append(name, text):
    return lambda root: write_files(root, {name: (root / name).read_text() + text})


def edit(name, old, new):
    def change(root):
        text = (root / name).read_text()
        assert old in text
        write_files(root, {name: text.replace(old, new)})

    return change


def move(old, new):
    def change(root):
        (root / new).parent.mkdir(parents=True, exist_ok=True)
        (root / old).rename(root / new)

    return change


def link(name, target):
    return lambda root: (root / name).symlink_to(target)


def setting(line):
    return edit("pyproject.toml", "[tool.seraph-kit]\n", f"[tool.seraph-kit]\n{line}\n")


def new_package(folder, permissions="{}"):
    files = renamed(SOUND, "fresh")
    files["manifest.yaml"] += f"permissions: {permissions}\n"
    return write({f"{folder}/{name}": text for name, text in files.items()})


ADD_TOOL = append(MANIFEST, A_TOOL)
BREAK_WORKFLOW = edit("packs/flows/workflows/flows.md", "{{ ", "{{ absent.")
NEW_TOOL = "New tool `write_file`"

STOPPED = {
    "a marker of an environment": ([ADD_TOOL, write({f"{NOTES}/pyvenv.cfg": ""})], NEW_TOOL),
    "a move under node_modules": ([ADD_TOOL, move(NOTES, "packs/node_modules/notes")], NEW_TOOL),
    "a move deep into a cache": ([ADD_TOOL, move(NOTES, "packs/.venv/lib/__pycache__/notes")], NEW_TOOL),
    "a move into another package": ([ADD_TOOL, move(NOTES, "packs/flows/skills/notes")], NEW_TOOL),
    "a move behind a link": (
        [ADD_TOOL, move(NOTES, "hidden/notes"), write({"packs/venv/x": ""}), link("packs/venv/to", "../../hidden")],
        NEW_TOOL,
    ),
    "ignoring it in git": ([ADD_TOOL, write({".gitignore": "notes/\n"})], NEW_TOOL),
    "a second manifest": ([write({f"{NOTES}/manifest.yml": SOUND["manifest.yaml"] + A_TOOL})], "Not judged"),
    "an exclusion in a new file": ([ADD_TOOL, write({"seraph-kit.toml": 'exclude = ["packs/notes"]'})], NEW_TOOL),
    "a new file that says the same": ([write({"seraph-kit.toml": 'exclude = ["packs/drafts"]'})], "takes the place"),
    "the reference profile": ([BREAK_WORKFLOW, setting('profile = "reference"')], "template-path"),
    "a saved case that now fails": ([edit("packs/flows/workflows/flows.md", "result:", "result: Changed.\n#")], "FAIL"),
    "another dialect": ([ADD_TOOL, setting('dialect = "amadeus"')], NEW_TOOL),
    "a wider policy": ([ADD_TOOL, edit("pyproject.toml", '["read_file"]', '["read_file", "write_file"]')], NEW_TOOL),
    "a rule switched off": ([setting('severity = { template-path = "off" }')], "`severity` gains"),
    "an ignore comment": (
        [edit(f"{NOTES}/skills/notes.md", "\n---", "\nuser_invocabel: true  # seraph-kit: ignore[misspelt-key]\n---")],
        "hides `misspelt-key`",
    ),
    "an excluded package brought in": ([move("packs/drafts/greedy", "packs/greedy")], NEW_TOOL),
    "a manifest made foreign": ([write({MANIFEST: "apiVersion: v1\nmetadata: {}\n"})], "cannot be read"),
    "another format": ([write({MANIFEST: FORMAT_2})], "from format 1 to format 2"),
    "http for https": ([edit(f"{SERVERS}/mcp/a.yaml", "https:", "http:")], "`token to http://a.example.com/mcp`"),
    "another path on the server": ([edit(f"{SERVERS}/mcp/a.yaml", "/mcp", "/other")], "New server address"),
    "a token for a known server": ([append(f"{SERVERS}/mcp/b.yaml", TOKEN_HEADER)], "`token to https://b.example"),
    "a module beside the package": ([append(f"{VOICE}/src/helpers/__init__.py", "import os\n")], "helpers/__init__"),
    "another command line": ([edit(VOICE_MANIFEST, '"notes"\n        ]', '"notes", "--all"]')], "New command line"),
    "a dependency": ([edit(PYPROJECT, '"httpx>=0.27"', '"httpx>=0.27", "leftpad"')], "New dependency `leftpad`"),
    "another source for a dependency": (
        [append(PYPROJECT, '\n[tool.uv.sources]\nhttpx = { git = "https://example.org/x" }\n')],
        "New dependency `httpx @ https://example.org/x`",
    ),
    "a file of the package shipped outside it": (
        [append(PYPROJECT, 'force-include = { "src/notes/__main__.py" = "extra.py" }\n')],
        "does not cover them: `extra.py`",
    ),
    "a claim of trust": ([edit(MANIFEST, "trust: local", "trust: bundled")], "claims the trust `bundled`"),
    "a build hook": ([append(PYPROJECT, "\n[tool.hatch.build.hooks.custom]\n")], "New build hook"),
    "a project that hides as a folder": ([move(PYPROJECT, f"{VOICE}/setup.py")], "no longer found as a project"),
    "more than the policy allows": ([new_package("packs/fresh", "{tools: [read_file, write_file]}")], NEW_TOOL),
}

PASSED = {
    "nothing": [],
    "a skill's text": [append(f"{NOTES}/skills/notes.md", "Be brief.\n"), edit(MANIFEST, "1.0.0", "1.0.1")],
    "a move and a removal": [move(NOTES, "packs/team/notes"), lambda root: shutil.rmtree(root / SERVERS)],
    "a package within the policy": [
        new_package("packs/fresh", "{tools: [read_file], execution_boundaries: [workspace_read]}")
    ],
    "work on an excluded draft": [new_package("packs/drafts/fresh", "{tools: [execute_code]}")],
    "another program's manifest": [write({"packs/deploy/manifest.yaml": "apiVersion: v1\nmetadata: {}\n"})],
    "code, tests and a newer dependency": [
        append(f"{VOICE}/src/notes/__main__.py", "print()\n"),
        append(f"{VOICE}/tests/test_it.py", "assert True\n"),
        edit(PYPROJECT, "httpx>=0.27", "httpx>=0.28"),
        edit(VOICE_MANIFEST, json.dumps("Tidies meeting notes."), json.dumps("Tidies notes.")),
    ],
    "a module that the wheel leaves out": [write({f"{VOICE}/src/scratch.py": ""})],
    "a renamed server without its token": [
        edit(f"{SERVERS}/mcp/a.yaml", TOKEN_HEADER, ""),
        edit(f"{SERVERS}/mcp/b.yaml", "name: b", "name: c"),
    ],
    "stricter settings": [setting('severity = { misspelt-key = "error" }'), edit("pyproject.toml", '"read_file"', "")],
}
