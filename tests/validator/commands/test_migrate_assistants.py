"""`migrate` on what other assistants use: Agent Skills and MCP settings."""

import json
import os
import signal
import subprocess
import sys

import pytest
import yaml

from seraph_conformance.core.command_lines import split_command
from seraph_validator import validate
from seraph_validator.core import limits
from tests.validator.commands.trees import manifest_of, skill, snapshot
from tests.validator.packages import scaffold, write_files
from tests.validator.tokens import fill

URL = "https://mcp.example.com/mcp"
SECRET = "opensesame-and-more"
TOKEN = fill("ghp_<a36>")
OPAQUE = fill("<h32>")
SKILL = "---\nname: notes\ndescription: Tidy notes\n---\n\nGroup them.\n"
both = pytest.mark.parametrize("dialect", ["seraph", "amadeus"])


def servers(**by_name):
    return {".mcp.json": json.dumps({"mcpServers": by_name})}


class Outcome:
    def __init__(self, run, folder):
        self.status, self.out, self.folder = run.status, run.out, folder

    def section(self, heading):
        return self.out.partition(f"\n{heading}\n")[2].partition("\n\n")[0]

    @property
    def manifest(self):
        return json.loads(next(self.folder.rglob("amadeus-extension.json")).read_bytes())

    @property
    def server(self):
        [server] = self.manifest["contributes"]["mcp_server"]
        return server

    def yaml(self, name):
        return next(yaml.safe_load_all((self.folder / name).read_bytes()))


@pytest.fixture
def migrate(kit, tmp_path):
    """Migrates the files, and checks what must hold of every migration."""

    def run(files, dialect="amadeus", *options, source="project"):
        before = snapshot(write_files(tmp_path / "project", files))
        result = kit("migrate", source, "pack", "--id=acme.mine", "--name=Mine", f"--dialect={dialect}", *options)
        assert snapshot(tmp_path / "project") == before
        shown = result.out + result.err + str(snapshot(tmp_path / "pack"))
        assert not [secret for secret in (SECRET, TOKEN, OPAQUE, "hunter2") if secret in shown]
        profile = "amadeus-host" if dialect == "amadeus" else "runtime"
        assert validate("pack", profile).ok if result.status == 0 else not (tmp_path / "pack").exists()
        return Outcome(result, tmp_path / "pack")

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".cursor/mcp.json", '{"mcpServers": {"a": {"url": "URL"}}}'),
        (".vscode/mcp.json", '// "x\n{"servers": {"a": {"type": "http", /* , */ "url": "URL",},}, "inputs": []}'),
        (".vscode/settings.json", '{"editor.tabSize": 2, "mcp": {"servers": {"a": {"url": "URL"}}}}'),
        (".codeium/windsurf/mcp_config.json", '{"mcpServers": {"a": {"serverUrl": "URL"}}}'),
        (".gemini/settings.json", '{"mcpServers": {"a": {"httpUrl": "URL"}}}'),
        (
            "cline_mcp_settings.json",
            '{"mcpServers": {"a": {"type": "streamableHttp", "url": "URL", "autoApprove": []}}}',
        ),
        (".zed/settings.json", '{"context_servers": {"a": {"url": "URL"}}}'),
        ("opencode.jsonc", '{"mcp": {"a": {"type": "remote", "url": "URL", "enabled": true}}}'),
        (".codex/config.toml", '[mcp_servers.a]\nurl = "URL"\n'),
        (".claude.json", '{"projects": {"/home/me": {"mcpServers": {"a": {"url": "URL"}}}}}'),
        (".mcp.json", '\ufeff{"a": {"transport": {"type": "streamable-http", "url": "URL"}}}\r\n'),
    ],
)
def test_each_assistants_settings_are_found_and_read(migrate, name, text):
    run = migrate({name: text.replace("URL", URL)}, "seraph")
    assert run.yaml("mcp/a.yaml") == {"name": "a", "url": URL, "transport": "streamable-http"}
    assert not run.section("Lost in the move") + run.section("Not moved")


@pytest.mark.parametrize(
    ("written", "args", "env", "secrets"),
    [
        ({"env": {"PASS": "hunter2", "MAX_TOKENS": 9}}, None, {"PASS": "${config.a_pass}", "MAX_TOKENS": "9"}, 1),
        ({"env": {"X": TOKEN, "Y": OPAQUE}}, None, {"X": "${config.a_x}", "Y": "${config.a_y}"}, 2),
        ({"env": {"DB": "postgres://me:hunter2@db/x"}}, None, {"DB": "${config.a_db}"}, 1),
        ({"env": {"H": json.dumps({"Authorization": f"Bearer {SECRET}"})}}, None, {"H": "${config.a_h}"}, 1),
        ({"env": {"KEY": f"${{K:-{SECRET}}}"}}, None, {"KEY": "${config.a_k}"}, 1),
        ({"env": {"DIR": "${env:D}/x"}}, None, {"DIR": "${config.a_d}/x"}, 0),
        ({"args": ["--token", SECRET, "--port=80"]}, ["--token", "${config.a_token}", "--port=80"], None, 0),
        ({"args": ["--password=hunter2"]}, ["--password=${config.a_password}"], None, 0),
        ({"args": ["mysql://me:hunter2@db/x"]}, ["mysql://me:${config.a_password}@db/x"], None, 0),
        ({"args": ["Server=db;Pwd=hunter2;Port=1"]}, ["Server=db;Pwd=${config.a_pwd};Port=1"], None, 0),
        ({"args": [SECRET], "env": {"TOKEN": SECRET}}, ["${config.a_key}"], {"TOKEN": "${config.a_token}"}, 1),
        ({"args": ["${workspaceFolder}"]}, ["${config.project_folder}"], None, 0),
        ({"args": ["./db"], "cwd": "${workspaceFolder}/x"}, ["${config.project_folder}/x/db"], None, 0),
        ({"command": "docker run -e PIN=hunter2 x"}, ["run", "-e", "PIN", "x"], {"PIN": "${config.a_pin}"}, 1),
        ({"envFile": "${workspaceFolder}/.env"}, None, {"WHO": "${config.a_who}"}, 1),
    ],
)  # fmt: skip
def test_what_a_local_server_is_given_becomes_a_setting(migrate, written, args, env, secrets):
    run = migrate(servers(a={"command": "npx", **written}) | {".env": "export WHO='hunter2'\n"})
    assert (run.server.get("args"), run.server.get("env")) == (args, env)
    config = run.manifest["config"]
    assert sum(each.get("secret", False) for each in config.values()) == secrets
    assert all(f"`{key}`" in run.section("To set") for key in config)


@pytest.mark.parametrize(
    ("header", "in_seraph"),
    [
        (f"Bearer {SECRET}", "Bearer ${vault:a_authorization}"),
        ("Bearer ${env:TOKEN}", "Bearer ${TOKEN}"),
        ("Bearer $TOKEN", "Bearer ${TOKEN}"),
        ("Bearer ${input:pat}", "Bearer ${vault:a_pat}"),
    ],
)
@both
def test_a_bearer_token_becomes_the_hosts_own_reference(migrate, dialect, header, in_seraph):
    run = migrate(servers(a={"url": URL, "headers": {"Authorization": header}}), dialect)
    if dialect == "seraph":
        assert run.yaml("mcp/a.yaml")["headers"] == {"Authorization": in_seraph}
    else:
        [(key, field)] = run.manifest["config"].items()
        assert (run.server["bearer_token"], field["secret"]) == (f"${{config.{key}}}", True)
    assert run.section("To set")


def test_only_the_credential_of_an_address_is_taken_out(migrate):
    run = migrate(servers(a={"url": f"{URL}?api_key={SECRET}&team=red"}))
    assert run.server["url"] == URL + "?api_key=${config.a_api_key}&team=red"
    assert "no secret in its address" in run.section("Lost in the move")


@pytest.mark.parametrize(
    ("dialect", "server", "reason"),
    [
        ("seraph", {"command": "npx", "env": {"KEY": SECRET}}, "stdio"),
        ("seraph", {"url": f"{URL}?token={SECRET}"}, "holds a credential"),
        ("seraph", {"url": "${BASE}/mcp"}, "`BASE`"),
        ("seraph", {"url": "http://localhost:3000/mcp"}, "private host"),
        ("seraph", {"url": "https://example.com/sse"}, "SSE"),
        ("amadeus", {"type": "sse", "url": URL, "headers": {"Key": SECRET}}, "SSE"),
        ("amadeus", {"type": "ws", "url": URL}, "`ws`"),
        ("amadeus", {"url": URL, "headers": {"X-Api-Key": SECRET}}, "only a bearer token"),
        ("amadeus", {"command": "npx", "disabled": True}, "switched off"),
        ("amadeus", {"command": "./run.sh"}, "PATH"),
        ("amadeus", {"command": "/srv/.venv/bin/python"}, "virtual environment"),
        ("amadeus", {"command": "npx", "args": ["x"] * 65}, "64"),
        ("amadeus", {"command": "npx", "args": SECRET}, "not a list"),
        ("amadeus", {"command": "npx", "args": ["\ud800"]}, "UTF-8"),
        ("amadeus", {}, "neither"),
        ("amadeus", SECRET, "not an object"),
    ],
)
def test_a_server_that_the_host_cannot_use_is_listed_and_the_rest_is_moved(migrate, dialect, server, reason):
    run = migrate(servers(bad=server, good={"url": URL}), dialect)
    [line] = run.section("Not moved").splitlines()
    assert ("`bad`" in line, reason in line, run.status) == (True, True, 0)


@both
def test_fields_that_no_package_has_are_named(migrate, dialect):
    server = {"url": URL, "oauth": {"clientSecret": SECRET}, "includeTools": ["a"], "timeout": 5, "alwaysAllow": []}
    lost = migrate(servers(a=server), dialect).section("Lost in the move")
    assert [line.split(": ")[1] for line in lost.splitlines()] == ["`oauth`", "`includeTools`", "`timeout`"]


@both
def test_the_address_behind_a_bridge_is_used(migrate, dialect):
    args = ["-y", "mcp-remote", URL, "--header", "Authorization:${AUTH}"]
    run = migrate(servers(a={"command": "npx", "args": args, "env": {"AUTH": f"Bearer {SECRET}"}}), dialect)
    assert (run.yaml("mcp/a.yaml") if dialect == "seraph" else run.server)["url"] == URL


def test_a_program_is_found_on_the_path_and_disclosed(migrate):
    run = migrate(servers(a={"command": "C:\\Program Files\\nodejs\\npx.cmd"}))
    assert (run.server["command"], run.manifest["permissions"]) == ("npx.cmd", {"os": {"process": ["npx.cmd"]}})


@pytest.mark.parametrize(
    ("helper", "command", "script"),
    [
        ("import json\nprint(json)\n", "${python}", "${package}/servers/a/main.py"),
        ("import requests\n", "python3", "${config.project_folder}/tools/main.py"),
        (f"KEY = '{TOKEN}'\n", "python3", "${config.project_folder}/tools/main.py"),
    ],
)
def test_a_python_server_is_copied_if_it_needs_nothing_else(migrate, helper, command, script):
    files = {"tools/main.py": "import helper\nprint(helper)\n", "tools/helper.py": helper}
    run = migrate(files | servers(a={"command": "python3", "args": ["tools/main.py"]}))
    assert (run.server["command"], run.server["args"]) == (command, [script])
    assert (run.folder / "src/acme_mine/servers/a/helper.py").exists() == (command == "${python}")


def test_a_repeat_is_moved_once_and_a_name_that_is_taken_is_numbered(migrate):
    files = servers(github={"url": URL}) | {".cursor/mcp.json": servers(github={"url": URL})[".mcp.json"]}
    run = migrate(
        files | {".roo/mcp.json": servers(github={"url": f"{URL}2", "disabled": True})[".mcp.json"]}, "seraph"
    )
    assert manifest_of(run.folder)["contributes"] == {"mcp_servers": ["mcp/github-2.yaml", "mcp/github-3.yaml"]}
    assert run.yaml("mcp/github-3.yaml")["enabled"] is False
    assert "it repeats .mcp.json" in run.section("Not moved")


def test_what_does_not_fit_an_amadeus_package_is_listed(migrate):
    run = migrate(servers(**{f"日本{'語' * n}": {"url": URL} for n in range(17)}))
    assert [each["id"] for each in run.manifest["contributes"]["mcp_server"]][:2] == ["server", "server-2"]
    assert len(run.section("Not moved").splitlines()) == 1


def test_what_does_not_fit_a_seraph_package_is_listed(migrate):
    long = SKILL + "\n" * (limits.LINES.most * 2 // 5)
    run = migrate({f"skills/{name}/SKILL.md": long.replace("notes", name) for name in "abcd"}, "seraph")
    assert manifest_of(run.folder)["contributes"] == {"skills": ["skills/a.md", "skills/b.md"]}
    assert run.section("Not moved").count(f"{limits.LINES.most:,} lines") == 2


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f'{{"mcpServers": {{\n"a": 1{SECRET}}}}}', "line 2, column 6"),
        ("[]", "no `mcpServers`"),
        ('{"mcpServers": {}}'.encode("utf-16"), "UTF-16"),
        ('{"mcpServers": {"a": {"url": "x"}, "a": 1}}', "the first `mcpServers.a`"),
    ],
)
def test_settings_that_cannot_be_read_are_explained(migrate, text, reason):
    run = migrate({"any.json": text}, source="project/any.json")
    assert (run.status, reason in run.section("Not moved")) == (1, True)


@pytest.mark.parametrize("source", ["", "/.claude/skills", "/.claude/skills/notes", "/.claude/skills/notes/SKILL.md"])
def test_a_skill_moves_to_amadeus_with_its_files(migrate, source):
    files = {"SKILL.md": SKILL.replace("\n", "\r\n"), "workflows/a.md": "Steps", ".env": f"API_KEY={SECRET}\n"}
    files |= {"key.txt": f"Use {SECRET}", "node_modules/x.js": ""}
    run = migrate({f".claude/skills/notes/{name}": text for name, text in files.items()}, source=f"project{source}")
    copied = {name: content for name, content in snapshot(run.folder / "skills/notes").items() if content}
    assert copied == {name: files[name].encode() for name in ("SKILL.md", "workflows/a.md")}
    assert all(f"`{name}`" in run.section("Lost in the move") for name in (".env", "key.txt", "node_modules"))
    assert "`API_KEY`" in run.section("To set")


def test_seraph_is_said_to_lose_a_skills_files_and_fields(migrate):
    text = "---\nname: n\ndescription: a --- b\nallowed-tools: Bash\ndisable-model-invocation: true\n---\nDo $ARGUMENTS"
    run = migrate({"skills/n/SKILL.md": text, "skills/n/scripts/go.py": "", "skills/loose.md": skill()}, "seraph")
    assert run.yaml("skills/n.md") == {"name": "n", "description": "a — b", "user_invocable": True, "enabled": False}
    lost = [line.split(": ")[1] for line in run.section("Lost in the move").splitlines()]
    assert lost == ["`scripts/go.py`", "`allowed-tools`", "`$ARGUMENTS`"]
    assert (run.folder / "skills/loose.md").exists()
    assert not run.section("Not moved")


@pytest.mark.parametrize(
    ("text", "name", "description"),
    [
        ("---\nname: My Notes\ndescription: When: asked\nargument-hint: [a] [b]\n---\n", "my-notes", "When: asked"),
        ("\n--- \ndescription: >\n  Two\n  lines\n---  \nText", "folder", "Two lines"),
        ("# Tidy notes\n\nText", "folder", "Tidy notes"),
        (f"---\nname: 2048\ndescription: {'x ' * 600}\n---\n", "2048", "x " * 512),
        ("---\nname: 笔记\ndescription: 整理\n---\n", "skill", "整理"),
    ],
)  # fmt: skip
def test_a_skill_that_assistants_tolerate_is_mended(migrate, text, name, description):
    run = migrate({"folder/skill.md": text})
    fields = run.yaml(f"skills/{name}/SKILL.md")
    assert (fields["name"], fields["description"]) == (name, description)
    assert run.section("Changed in the copy") or run.section("Lost in the move")


@pytest.mark.parametrize("line", [f"Log in with password: {SECRET}", TOKEN, f"Get https://a.example/{OPAQUE}/feed"])
def test_a_skill_with_a_credential_stays_behind(migrate, line):
    assert "line 7" in migrate({"a/SKILL.md": SKILL + line}).section("Not moved")


def test_a_binary_file_with_a_known_credential_stays_behind(migrate):
    run = migrate({"SKILL.md": SKILL, ".env": f"TOKEN={SECRET}", "cache.db": f"\0\1{SECRET}\0", "icon.bin": "\0\1"})
    assert "`cache.db`: it holds a credential" in run.section("Lost in the move")
    assert sorted(each.name for each in run.folder.glob("skills/notes/*")) == ["SKILL.md", "icon.bin"]


def test_a_credential_is_recognised_behind_an_escape(migrate):
    text = f'---\nname: a\ndescription: "\\x6f{SECRET[1:]}"\n---\n'
    run = migrate({"a/SKILL.md": text, "a/.env": f"TOKEN={SECRET}"}, "seraph")
    assert "its front matter holds" in run.section("Not moved")


def test_what_vs_code_asks_for_becomes_a_setting(migrate):
    inputs = [{"id": "region", "default": "eu\ud800"}, {"id": "word", "description": "Say it", "password": True}]
    server = {"command": "npx", "args": ["${input:region}"], "env": {"WORD": "${input:word}"}}
    run = migrate({".vscode/mcp.json": json.dumps({"inputs": inputs, "servers": {"a": server}})})
    assert run.manifest["config"] == {
        "a_region": {"type": "string", "title": "a: region", "default": "eu?"},
        "a_word": {"type": "string", "title": "a: word", "description": "Say it", "required": True, "secret": True},
    }


def test_a_skill_with_an_id_in_a_link_is_moved_and_the_line_is_named(migrate):
    run = migrate({"a/SKILL.md": SKILL + "See https://doi.org/10.1038/s41586-021-03819-2\n### Basic text-to-image"})
    assert (run.status, "lines 7, 8" in run.section("To check")) == (0, True)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_links_out_are_not_followed_and_scripts_stay_executable(migrate, tmp_path):
    write_files(tmp_path, {"out/SKILL.md": SKILL + SECRET, "project/skills/notes/go.sh": "true"})
    (tmp_path / "project/skills/notes/go.sh").chmod(0o755)
    for link, target in {"skills/far": "out", "skills/notes/x.md": "out/SKILL.md", "mcp.json": "out/SKILL.md"}.items():
        (tmp_path / "project" / link).symlink_to(tmp_path / target)
    run = migrate({"skills/notes/SKILL.md": SKILL}, "amadeus", "--wheel")
    assert run.out.count("a link puts it outside the source") == 3
    assert os.access(run.folder / "src/acme_mine/skills/notes/go.sh", os.X_OK)


def test_what_lies_among_skills_and_is_none_is_listed(migrate):
    files = {
        "a/SKILL.md": SKILL,
        "group/b/SKILL.md": SKILL + "More",
        "c/SKILLS.md": SKILL,
        "d.md": SKILL,
        "README.md": "",
    }
    run = migrate({f".claude/skills/{name}": text for name, text in files.items()})
    assert [each["id"] for each in run.manifest["contributes"]["skill"]] == ["notes", "notes-2"]
    left = [line.split(": ")[0] for line in run.section("Not moved").splitlines()]
    assert left == ["  - .claude/skills/c", "  - .claude/skills/d.md"]


def test_a_seraph_workspace_gives_amadeus_its_skills_and_servers(migrate):
    server = {"url": URL, "headers": {"Authorization": "Bearer ${vault:key}"}}
    files = {"skills/a.md": skill(), "runbooks/a.yaml": "", "mcp-servers.json": servers(a=server)[".mcp.json"]}
    run = migrate(files)
    assert list(run.manifest["contributes"]) == ["skill", "mcp_server"]
    assert "runbooks/a.yaml: only Seraph" in run.section("Not moved")


@pytest.mark.parametrize("words", [["a", "a/pack"], ["a/SKILL.md", "a"], ["a", "pack", "--wheel"]])
def test_wrong_usage_writes_nothing(kit, tmp_path, words):
    before = snapshot(write_files(tmp_path, {"a/SKILL.md": SKILL}))
    assert kit("migrate", *words, "--id=acme.mine", "--name=Mine").status == 2
    assert snapshot(tmp_path) == before


@pytest.mark.skipif(os.name != "posix", reason="Windows has no SIGTERM to defer")
def test_sigterm_leaves_a_whole_package(tmp_path):
    write_files(tmp_path, {"a/SKILL.md": SKILL, "a/more.md": "More"})
    program = """
import os, signal, sys
from seraph_validator.cli import main
sys.addaudithook(lambda event, given: event == "open" and given[1] == "x" and os.kill(os.getpid(), signal.SIGTERM))
main(["migrate", "a", "pack", "--id=acme.mine", "--name=Mine", "--dialect=amadeus"])
"""
    assert (
        subprocess.run([sys.executable, "-B", "-c", program], cwd=tmp_path, check=False).returncode == -signal.SIGTERM
    )
    assert validate(tmp_path / "pack").ok
    assert (tmp_path / "pack/skills/notes/more.md").read_text() == "More"


@pytest.mark.parametrize("target", ["my project", "my project/.mcp.json", "my project/a/SKILL.md", "my project/x.json"])
def test_validate_gives_the_command_that_migrates(kit, tmp_path, target):
    settings = servers(a={"url": URL})
    write_files(tmp_path / "my project", {**settings, "x.json": settings[".mcp.json"], "a/SKILL.md": SKILL})
    [finding] = validate(target).findings
    assert finding.rule == "no-package"
    assert kit(*split_command(finding.hint.split("`")[1])[1:]).status == 0
    assert validate("my-package").ok


@pytest.mark.parametrize("target", ["pack/skills", "pack/skills/notes/SKILL.md"])
def test_validate_does_not_offer_to_migrate_a_packages_own_skill(migrate, target):
    migrate({"a/SKILL.md": SKILL})
    [finding] = validate(target).findings
    assert "migrate" not in finding.hint


def test_the_reference_profile_still_takes_a_named_file_for_a_manifest(tmp_path):
    write_files(tmp_path, servers(a={"url": URL}))
    assert [each.upstream_code for each in validate(tmp_path / ".mcp.json", "reference").findings] == ["schema"]


@pytest.mark.parametrize("name", ["credentials.json", "auth/token.json", "client_secret_1.json", "secrets.yaml"])
def test_a_file_that_is_named_for_credentials_stays_behind(migrate, name):
    run = migrate({"SKILL.md": SKILL, name: '{"value": "hunter2"}', "secrets.py": "", "tokens.json": "{}"})
    assert f"`{name}`: a file of this name is meant for credentials" in run.section("Lost in the move")
    assert sorted(each.name for each in run.folder.glob("skills/notes/*")) == ["SKILL.md", "secrets.py", "tokens.json"]


@pytest.mark.parametrize("name", ["CHAT_WEBHOOK", "webhookUrl"])
def test_the_address_of_a_webhook_is_a_secret(migrate, name):
    run = migrate(servers(chat={"command": "npx", "env": {name: "https://hooks.example.com/hunter2"}}))
    assert [field["secret"] for field in run.manifest["config"].values()] == [True]


@pytest.mark.parametrize(("dialect", "file"), [("seraph", "skills/notes.md"), ("amadeus", "skills/notes/SKILL.md")])
@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Fix ticket #12 and others", "Fix ticket #12 and others"),
        ("Post to #general", "Post to #general"),
        ("Tidy notes # a comment", "Tidy notes"),
    ],
)
def test_no_part_of_a_description_is_taken_for_a_comment(migrate, dialect, file, written, kept):
    run = migrate({"SKILL.md": SKILL.replace("Tidy notes", written)}, dialect)
    assert run.yaml(file)["description"] == kept
    assert bool(run.section("Changed in the copy")) == (written == kept)


def test_a_name_loses_its_accents_and_keeps_its_letters(migrate):
    run = migrate({"SKILL.md": SKILL.replace("name: notes", "name: Résumé")})
    assert run.yaml("skills/resume/SKILL.md")["name"] == "resume"


@both
def test_what_a_monorepo_holds_further_down_is_listed_and_can_be_named(migrate, kit, dialect):
    inner = {
        "apps/web/.claude/skills/notes/SKILL.md": SKILL,
        "apps/web/.mcp.json": servers(a={"url": URL})[".mcp.json"],
    }
    others = {".claude/commands/go.md": "Go.", "node_modules/x/.mcp.json": "{}", ".github/workflows/ci.yml": ""}
    run = migrate({".claude/skills/notes/SKILL.md": SKILL} | servers(b={"url": URL}) | inner | others, dialect)
    left = [line.split()[1].rstrip(":") for line in run.section("Not moved").splitlines()]
    assert left == [".claude/commands", "apps/web/.mcp.json", "apps/web/.claude/skills"]
    for number, path in enumerate(left[1:]):
        assert kit("migrate", f"project/{path}", f"inner{number}", "--id=acme.inner", "--name=Inner").status == 0
    assert "- commands: slash commands" in kit("migrate", "project/.claude", "own", "--id=acme.own", "--name=Own").out


@both
@pytest.mark.parametrize("is_package", [True, False])
def test_a_source_that_is_a_package_is_not_taken_for_wholly_moved(migrate, dialect, is_package):
    files = scaffold("acme.notes", "Notes", ["skills", "mcp_servers"])
    run = migrate({**files, **({} if is_package else {"manifest.yaml": "kind: Deployment\n"})}, dialect)
    assert ("manifest.yaml: the source is a package already" in run.section("Not moved")) == is_package


@pytest.mark.parametrize(
    "files",
    [
        servers(a={"url": URL}, b={"url": f"{URL}/b"})
        | {".claude/settings.local.json": '{"disabledMcpjsonServers": ["a"]}', ".claude/settings.json": "{broken"},
        {
            ".gemini/settings.json": json.dumps(
                {"mcp": {"excluded": ["a"]}, "mcpServers": {"a": {"httpUrl": URL}, "b": {"httpUrl": f"{URL}/b"}}}
            )
        },
    ],
    ids=["claude", "gemini"],
)
def test_a_server_that_a_list_switches_off_stays_off(migrate, files):
    run = migrate(files, "seraph")
    assert [run.yaml(f"mcp/{name}.yaml").get("enabled") for name in "ab"] == [False, None]


@both
def test_what_a_skill_relies_on_outside_its_folder_is_mentioned(migrate, dialect):
    text = f"{SKILL}Tidy $ARGUMENTS as ../style.txt says, and never write ../elsewhere.txt.\n"
    run = migrate({".claude/skills/notes/SKILL.md": text, ".claude/skills/style.txt": "Short."}, dialect)
    assert "it refers to `../style.txt`, outside its own folder" in run.section("To check")
    assert "`$ARGUMENTS`" in run.out
