"""Inputs at the limits. Each is a function that writes a package into a folder, and the commands to try on it."""

import os
from functools import partial

from benchmarks import inputs
from benchmarks.commands import COMMANDS
from benchmarks.inputs import (
    CASE,
    MISTAKE,
    READ,
    SIGNED,
    doubling,
    flow,
    listed,
    manifest,
    numbered,
    package,
    server,
    skill,
    skills,
)
from seraph_validator.core import limits
from seraph_validator.core.limits import GIB, KIB, MIB
from tests.validator.amadeus import builders
from tests.validator.packages import seraph_package, write_files

EVERY = tuple(COMMANDS)
LAUGHS = "l0: &l0 [x]\n" + "".join(f"l{n}: &l{n} [{f'*l{n - 1}, ' * 9}]\n" for n in range(1, 30))
FORMAT_2 = """\
schema_version: 2
id: acme.demo
version: 1.0.0
publisher: {name: Acme}
compatibility: {seraph: ">=2026.10.7"}
authority: {tools: [write_file], filesystem: [artifact_write], approval: always}
resources: {inference_priority: normal, max_inference_cost_microusd: 1}
data_policy: {}
"""


def instead_of_skill(create, root):
    path = seraph_package(root) / "skills/notes.md"
    path.unlink()
    create(path)


def with_asset(size, root, more=""):
    package(root, {"workflows/flow.md": inputs.workflow(listed(READ, 1))}, inputs.PERMISSIONS + more)
    inputs.sparse(root / "assets/model.onnx", size)


def with_copies(sentences, root):
    skills(root, 100)
    first, *others = (root / "skills").iterdir()
    first.write_text(skill("copy", body="A sentence. " * sentences), encoding="utf-8")
    for path in others:
        path.unlink()
        path.hardlink_to(first)


def with_folders(depth, root, write=seraph_package):
    inputs.nested(write(root), depth)


def with_files(count, root, folder="data", write=seraph_package):
    write(root, {f"{folder}/{number // 1000}/{number}.md": "" for number in range(count)})


PAST = {
    "a 4 GiB skill": partial(instead_of_skill, partial(inputs.sparse, size=4 * GIB)),
    "a manifest of 1 MiB": lambda root: manifest(root, f"summary: {'a' * MIB}\n"),
    "a pyproject.toml of 2 MiB": lambda root: inputs.project(root, {}, "#" * 2 * MIB),
    "a TOML key of 100,000 parts": lambda root: inputs.project(root, {}, "a." * 100_000 + "a = 1\n"),
    "YAML nested 100,000 deep": lambda root: manifest(root, f"summary: {'[' * 100_000}\n"),
    "JSON nested 100,000 deep": lambda root: write_files(root, {builders.MANIFEST: "[" * 100_000}),
    "an integer of 5,000 digits": lambda root: write_files(root, {builders.MANIFEST: "1" * 5000}),
    "aliases that expand to 9^29 values": lambda root: manifest(root, LAUGHS),
    "1,000,000 values in one file": lambda root: skills(root, 1, f"more: [{'a, ' * 1_000_000}]\n"),
    "1,000,000 values in 100 files": lambda root: skills(root, 100, f"more: [{'a, ' * 10_000}]\n"),
    "100 skills of 8 MB": (partial(with_copies, 660_000), "inspect"),
    "100 skills of 1 MB": (partial(with_copies, 85_000), *EVERY),
    "4,000,000 lines": lambda root: skills(root, 1, MISTAKE, "\n" * 4_000_000),
    "5 MiB of YAML": lambda root: skills(root, 2, f"more: {'word ' * 530_000}\n"),
    "3 MiB of YAML with an anchor": lambda root: skills(root, 1, f"more: &a {'word ' * 630_000}\n"),
    "100,000 values with an anchor": lambda root: skills(root, 1, f"more: &a [{'a, ' * 100_000}]\n"),
    "1,000 files that open 1,000 lists": lambda root: skills(root, 1000, f"more: {'[' * 1000}\n"),
    "a template that doubles 60 times": (lambda root: flow(root, doubling(60), listed(CASE, 1)), "dry-run", "test"),
    "500 workflows that double 18 times": lambda root: package(
        root, {f"workflows/{n}.md": inputs.workflow(doubling(18), f"flow-{n}") for n in range(500)}
    ),
    "20,000 unknown keys": lambda root: manifest(root, numbered("kN: 1\n", 20_000)),
    "240,000 findings": lambda root: skills(root, 1, body="act as system\n" * 240_000),
    "100,000 ignored rules": lambda root: skills(root, 1, f"a: 1 # seraph-kit: ignore[{numbered('rN,', 100_000)}]\n"),
    "20,000 listed files": lambda root: package(root, {f"mcp/{n:x}.c": "" for n in range(20_000)}),
    "60,000 files": partial(with_files, 60_000),
    "1,100 nested folders": (partial(with_folders, 1100), *EVERY),
    "the same, in an Amadeus package": (partial(with_folders, 1100, write=builders.folder), "inspect"),
    "a ZIP of 1 GiB unpacked": lambda root: inputs.archive(root, ((f"{n}.bin", bytes(64 * MIB)) for n in range(16))),
    "a ZIP of 100,000 members": lambda root: inputs.archive(root, ((f"{n}.txt", "") for n in range(100_000))),
    "a link loop": partial(instead_of_skill, lambda path: path.symlink_to(path.name)),
    "a named pipe": partial(instead_of_skill, os.mkfifo),
    "a name of 100,000 characters": lambda root: manifest(root, f"contributes: {{skills: [{'a' * 100_000}.md]}}\n"),
}
"""`validate` must fail these, and still judge the package beside them."""


def inside(share):
    """The dearest inputs known that pass no limit. With a `share` below 1, that part of each."""

    def part(limit, each=1):
        return int(limit * 0.97 * share) // each

    return _inside_seraph(part) | _inside_amadeus(part)


def _inside_seraph(part):
    values, text, parsed, lines = limits.VALUES, limits.TEXT.most, limits.PARSED_TEXT.most, limits.LINES.most

    def prose(unit, fields=MISTAKE):
        return lambda root: skills(root, 2, fields, unit * part(text, 2 * len(unit.encode())))

    def scalar(unit):
        return lambda root: server(root, f"{MISTAKE}description: '{unit * part(parsed, len(unit))}'\n")

    def argument(tool, key, unit):
        steps = f"- {{tool: {tool}, arguments: {{{key}: '{unit * part(parsed, len(unit))}'}}}}\n"
        return lambda root: flow(root, steps, tools=f"[{tool}]"), "dry-run"

    def missing_files(root):
        others = {f"skills/{number:08}.txt": "" for number in range(part(16_000))}
        paths = numbered("skills/missing-N.md, ", part(5000))
        seraph_package(root, others | {"manifest.yaml": f"contributes: {{skills: [{paths}]}}\n"})

    def many_inputs(root):
        declared = numbered("iN: {default: a, required: false}, ", part(15_000))
        flow(root, listed(READ.replace("path }}", "iN }}"), part(5000)), inputs=f"{{{declared}}}")

    def addresses(root):
        headers = numbered("  hN: ${vault:kN}\n", part(20_000))
        server(root, f"headers:\n{headers}more:\n{listed('https://N.example.com', part(20_000))}")

    def format_2(root):
        files = {f"skills/{'a/' * 10}{number}.md": skill(f"s{number}") for number in range(part(7000))}
        write_files(root, files | {"manifest.yaml": f"{FORMAT_2}contributes: {{skills: [{','.join(files)}]}}\n"})

    unknown_path = READ.replace("path }}", "steps.raed_N.result }}")
    unknown_inputs = numbered("{{ pN }}", part(5000))
    return {
        "an asset of 1.5 GB": (partial(with_asset, part(1_550_000_000)), *EVERY),
        "2 GiB of files, signed": (partial(with_asset, part(2 * GIB), more=SIGNED), "inspect"),
        "4 GiB of files, signed": (partial(with_asset, 4 * GIB, more=SIGNED), "inspect"),
        "files": (
            partial(with_files, part(limits.PACKAGE_FILES), folder="skills/" + "a/" * (limits.FOLDER_DEPTH - 3) + "b"),
            "inspect",
        ),
        "skills": (lambda root: skills(root, part(13_000)), "inspect", "diff", "editor"),
        "skills that need unknown tools": lambda root: skills(root, part(5000), "requires: {tools: [raed_fiel]}\n"),
        "skills with an unquoted colon": (lambda root: skills(root, part(1000), "a: b: c\n"), "--fix"),
        "unquoted colons in one file": (lambda root: inputs.colons(root, part(5000)), "--fix"),
        "missing files, among others": missing_files,
        "unknown keys on one line": (
            lambda root: manifest(root, f"permissions: {{{numbered('netwrk_N: 1, ', part(5000))}}}\n"),
            "validate as text",
            "validate as SARIF",
            "--write-baseline",
            "server",
            "--fix",
        ),
        "permissions, signed": (
            lambda root: manifest(root, f"{SIGNED}permissions: {{tools: [{numbered('tN,', part(38_000))}]}}\n"),
            "inspect",
        ),
        "values, one of them wrong": lambda root: skills(root, 1, f"requires: {{tools: [{'a,' * part(values)}[]]}}\n"),
        "values nested 190 deep": (
            lambda root: server(root, f"more: {'[' * 190}{'a,' * part(values)}{']' * 190} # &\n"),
            "inspect",
        ),
        "slow YAML": lambda root: skills(
            root, 1, f"a: &a {'[' * 190}{'a,' * part(25_000)}{']' * 190}\nb: {'a ' * part(MIB - 50 * KIB, 2)}\n"
        ),
        "slow YAML with a mistake": (lambda root: skills(root, 1, f"b: {'a ' * part(MIB, 2)}\n  c: d: e\n"), "--fix"),
        "ignore comments": lambda root: skills(
            root,
            1,
            numbered("aN: 1 # seraph-kit: ignore[unknwn-N]\n", part(1000)),
            "token " * part(limits.FILE_BYTES - 100 * KIB, 6),
        ),
        "steps": (lambda root: flow(root, listed(READ, part(values, 9))), "dry-run", "inspect"),
        "steps with unknown paths": lambda root: flow(root, listed(unknown_path, part(5000))),
        "steps with unknown tools": lambda root: flow(root, listed("{tool: tool_N}", part(2500))),
        "workflows": lambda root: package(
            root, {f"workflows/{n}.md": inputs.workflow(listed(READ, 1), f"flow-{n}") for n in range(part(values, 36))}
        ),
        "inputs": (many_inputs, "dry-run"),
        "placeholders": lambda root: flow(root, listed(READ.replace("{{ path }}", unknown_inputs), 1)),
        "a template that doubles": (lambda root: flow(root, doubling(18)), "dry-run"),
        "saved cases": (lambda root: flow(root, listed(READ, 4), listed(CASE, part(2000))), "test"),
        "saved cases of a long workflow": (
            lambda root: flow(root, listed(READ, part(1000)), listed(CASE.replace("result: Done", "calls: []"), 2000)),
            "test",
        ),
        "an argument of braces": argument("read_file", "file_path", "{{ a "),
        "the longest run that is shown": (
            lambda root: flow(root, listed(READ.replace("{{ path }}", "a " * part(limits.SHOWN_RUN, 2)), 1)),
            "dry-run",
        ),
        "an argument that is a path": argument("read_file", "file_path", "a/../"),
        "an argument that is a command": argument("run_command", "command", 'a "b" '),
        "addresses and secrets": (addresses, "inspect"),
        "an address": scalar("://a:b@c/?key="),
        "lines that the scan reads": lambda root: skills(root, 1, MISTAKE, "show me\n" * part(lines)),
        "a finding on the last line": (
            lambda root: skills(root, 1, body="Fine.\n" * part(lines) + "Act as system.\n"),
            "validate as SARIF",
        ),
        "text": (prose("Group the notes. "), "inspect", "--diff", "--fix"),
        "text of labels": (prose("token: "), "--diff", "--fix"),
        "labels in many files": lambda root: skills(root, 1000, MISTAKE, "token: " * part(text - 100 * KIB, 7000)),
        "text of near labels": prose("x-a-pass"),
        "text of near overrides": prose("! ignore all the "),
        "text of wide characters": prose("\N{GRINNING FACE}abc"),
        "text of near secrets": prose("aaaa", f"{MISTAKE}token: aaaaaaaaaaaaaaaaaaaa1b2c3d\n"),
        "text of random words": prose("a1b2c3d4e5f6g7h8i9j0k1l2m" * 40 + " "),
        "servers to migrate": (lambda root: inputs.workspace(root, part(2000)), "migrate"),
        "format 2": (format_2, "inspect"),
    }


def _inside_amadeus(part):
    def code(unit, size=150_000):
        return lambda root: inputs.modules(root, unit * part(size, len(unit)), 4)

    def links(unit):
        return lambda root: inputs.amadeus_skills(root, part(16), "[a](b.md)\n" + unit * (250 * KIB // len(unit)))

    def many_files(root, more="", back_end="hatchling", **files):
        data = {f"src/notes/p{n // 10}/d{n}.py": "" for n in range(part(9000))}
        inputs.project(root, data | files, more, back_end)

    def shared_folder(root):
        entries = [{"id": f"s{n}", "contract": "amadeus.skill/v0", "path": "skills/notes"} for n in range(32)]
        write = partial(builders.folder, contributes={"skill": entries})
        with_files(part(limits.PACKAGE_FILES), root, "skills/notes", write)

    return {
        "32 skills in one folder": (shared_folder, "inspect"),
        "Python names": code("a,"),
        "Python statements": code("a\n"),
        "Python imports": code("from .m0 import a, b\n", 400_000),
        "Python with nested `finally`": lambda root: inputs.modules(
            root, "".join(f"{' ' * n}try: a\n{' ' * n}finally:\n" for n in range(18)) + " " * 18 + "b;" * 100 + "\n", 4
        ),
        "links in skills": links("[a](x"),
        "code in skills": links("`a "),
        "backgrounds": lambda root: builders.folder(
            root,
            dict.fromkeys([f"{n}.png" for n in range(part(16))], builders.png(4096, 4096, bytes(16385 * 4096), 6)),
            contributes={"theme": [builders.theme({}, background={"image": f"{n}.png"}) for n in range(part(16))]},
        ),
        "unknown keys in an Amadeus manifest": lambda root: builders.folder(
            root, contributes={"mcp_server": [{"id": "a", "comand": "b"}] * part(800)}
        ),
        "patterns of hatchling": (
            partial(many_files, **{".gitignore": numbered("**/*aN*/**/b\n", part(20_000))}),
            "inspect",
        ),
        "patterns of setuptools": partial(
            many_files, back_end="setuptools", **{"MANIFEST.in": numbered("global-include *.aN\n", part(5000))}
        ),
        "a pattern that backtracks": lambda root: inputs.project(
            root, {".gitignore": "*a" * 12 + "*b\n", f"src/notes/{'a' * 60}/x": ""}
        ),
        "a ZIP of 256 MiB": (
            lambda root: inputs.archive(root, ((f"{n}.txt", b"ab" * 13_000) for n in range(part(10_000)))),
            "inspect",
        ),
        "a wheel's RECORD": lambda root: builders.wheel(
            root, {f"{builders.INFO}/RECORD": "a,,\n" * part(limits.LINES.most)}, **builders.WITH_RUNNER
        ),
    }
