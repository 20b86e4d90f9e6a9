"""Packages of any size, for the benchmarks. Each function writes one into the folder that it is given."""

import json
import zipfile

from tests.validator.amadeus import builders
from tests.validator.packages import AMADEUS_MANIFEST, SKILL, seraph_package, write_files

PERMISSIONS = "permissions: {tools: [read_file], execution_boundaries: [workspace_read]}\n"
MISTAKE = "user_invokable: true\nenabeld: true\n"
"""A finding in a file has all of it searched for credentials, to mask them."""
READ = "{id: read_N, tool: read_file, arguments: {file_path: '{{ path }}'}}"
CASE = "{name: case N, inputs: {path: a.md}, expect: {result: Done}}"
SIGNED = f"""\
governance:
  provenance: {{source: local}}
  signature: {{algorithm: seraph-sha256-v1, key_id: a, digest: {"ab" * 32}, signature: b}}
"""


def numbered(text, count, between=""):
    """`text` so many times, with its `N` counting up."""
    return between.join(text.replace("N", str(number)) for number in range(count))


def listed(item, count):
    return numbered(f"- {item}\n", count)


def manifest(root, text):
    seraph_package(root, {"manifest.yaml": text})


def package(root, files, more="", unlisted=None):
    """A Seraph package that lists `files`, each under the name of its folder."""
    keys = {"mcp": "mcp_servers", "context": "context_packs"}
    contributes = {}
    for name in files:
        folder = name.partition("/")[0]
        contributes.setdefault(keys.get(folder, folder), []).append(name)
    text = f"contributes: {json.dumps(contributes)}\n{more or PERMISSIONS}"
    seraph_package(root, files | (unlisted or {}) | {"manifest.yaml": text})
    (root / "skills/notes.md").unlink()


def skill(name, fields="", body="Group the notes.\n"):
    return f"---\nname: {name}\ndescription: Tidy notes\n{fields}---\n{body}"


def skills(root, count, fields="", body="Group the notes.\n"):
    package(root, {f"skills/{number}.md": skill(f"skill-{number}", fields, body) for number in range(count)})


def workflow(steps, name="flow", inputs="{path: {type: string, default: a.md, required: false}}", tools="[read_file]"):
    return skill(name, f"requires: {{tools: {tools}}}\ninputs: {inputs}\nresult: Done\nsteps:\n{steps}")


def flow(root, steps, cases="", **keys):
    tests = {"tests/cases.yaml": f"schema_version: 1\ncases:\n{cases}"} if cases else {}
    package(root, {"workflows/flow.md": workflow(steps, **keys)}, unlisted=tests)


def doubling(steps):
    """Steps of which each has twice the argument of the one before."""
    step = "- {id: s%d, tool: read_file, arguments: {file_path: '{{ steps.s%d.arguments.file_path }}%s'}}\n"
    first = "- {id: s0, tool: read_file, arguments: {file_path: ab}}\n"
    return first + "".join(step % (n + 1, n, f"{{{{ steps.s{n}.arguments.file_path }}}}") for n in range(steps))


def server(root, fields):
    text = f"name: tracker\nurl: https://tracker.example.com/mcp\n{fields}"
    package(root, {"mcp/tracker.yaml": text}, "permissions: {network: true, execution_boundaries: [external_mcp]}\n")


def colons(root, count):
    """Values with a colon and no quotes, which `--fix` adds."""
    skills(root, 1, numbered("noteN: Use it when: notes pile up\n", count))


def workspace(root, servers):
    """What `migrate` takes."""
    entry = {"url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}
    write_files(root, {"mcp-servers.json": json.dumps({"mcpServers": {f"server-{n}": entry for n in range(servers)}})})


def sparse(path, size):
    """A file of zeros that takes no room on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as stream:
        stream.truncate(size)


def nested(root, depth):
    for _ in range(depth):
        root /= "a"
        root.mkdir()
    (root / "note.txt").write_text("A note.\n", encoding="utf-8")


def archive(root, members):
    root.mkdir(parents=True)
    with zipfile.ZipFile(root / "pack.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output:
        output.writestr(builders.MANIFEST, json.dumps(AMADEUS_MANIFEST))
        output.writestr("skills/notes/SKILL.md", SKILL)
        for name, content in members:
            output.writestr(name, content)


def project(root, files, more="", back_end="hatchling"):
    """An Amadeus project with a Runner. `more` is added to its pyproject.toml."""
    text = builders.PYPROJECT
    if back_end == "setuptools":
        text = text.replace("hatchling.build", "setuptools.build_meta").replace("hatchling", "setuptools")
    write_files(builders.project(root, text + more, **builders.WITH_RUNNER), files)


def modules(root, code, count):
    """A project that imports so many modules, each of which holds `code`."""
    files = {f"src/notes/m{number}.py": code for number in range(count)}
    project(root, files | {"src/notes/__init__.py": numbered("from . import mN\n", count) + "extension = 1\n"})


def amadeus_skills(root, count, body):
    entries = [{"id": f"s{n}", "contract": "amadeus.skill/v0", "path": f"skills/s{n}"} for n in range(count)]
    files = {f"skills/s{number}/SKILL.md": skill(f"s{number}", body=body) for number in range(count)}
    builders.folder(root, files, contributes={"skill": entries})
