import pytest

import seraph_schema
from seraph_validator.dialects.seraph import hosting
from seraph_validator.dialects.seraph.model.permissions import Permissions, least_permissions
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from tests.validator.seraph.packages import HEAD, REPOSITORY, load_package, package, skill, write

EXAMPLES = REPOSITORY / "examples/seraph"


def test_the_type_table_and_the_schemas_agree():
    contributes = seraph_schema.load("seraph/manifest")["properties"]["contributes"]["properties"]
    assert {key: schema["items"]["title"] for key, schema in contributes.items()} == {
        key: f"a path under `{kind.root}/`" for key, kind in DEFAULT_RELEASE.types.items()
    }
    used = {"seraph/manifest", *(f"seraph/{kind.schema}" for kind in DEFAULT_RELEASE.types.values() if kind.schema)}
    assert used | {"seraph/manifest-v2", "seraph/adapter"} == {
        name for name in seraph_schema.names() if name.startswith("seraph/")
    }


def test_a_package_loads_with_names_and_the_causes_of_its_needs():
    loaded = load_package(EXAMPLES / "connector-pack")
    assert [each.name for each in loaded.contributions] == ["tracker", "tracker-managed", "tracker", "issue-opened"]
    assert [(need.name, need.cause) for need in loaded.needs if need.kind == "boundary"] == [
        ("external_mcp", "an MCP server"),
        ("secret_management", "the password field `api_token`"),
        ("external_mcp", "the MCP server `tracker`"),
        ("secret_management", "the signing secret that every webhook gets"),
    ]


@pytest.mark.parametrize(
    ("name", "risk", "approval"),
    [
        ("weekly-review", "low", ()),
        ("research-pack", "medium", ("workspace_write",)),
        ("home-office", "high", ("secret_management", "external_channel", "device_pairing")),
    ],
)
def test_risk_approval_and_least_permissions(name, risk, approval):
    loaded = load_package(EXAMPLES / name)
    assert (loaded.risk, loaded.lifecycle_boundaries) == (risk, approval)
    assert least_permissions(loaded.needs) == loaded.manifest.permissions


def test_a_permission_asks_for_approval_even_when_nothing_needs_it(tmp_path):
    loaded = load_package(write(tmp_path, package(skill(), "{tools: [write_file]}")))
    assert (loaded.risk, loaded.lifecycle_boundaries) == ("low", ("workspace_write",))


def test_the_manifest_is_normalised(tmp_path):
    text = HEAD.replace("acme.demo", '" acme.demo "') + "contributes: {skills: [./skills//a.md/]}\n"
    loaded = load_package(write(tmp_path, {"manifest.yml": text + "permissions: {env: [' A', A], network: 'On'}"}))
    assert (loaded.manifest.id, loaded.manifest.contributes) == ("acme.demo", {"skills": ("skills/a.md",)})
    assert loaded.manifest.permissions == Permissions(env=("A",), network=True)
    assert [each.loads for each in loaded.contributions] == [False]


def test_names_by_default(tmp_path):
    files = {
        "runbooks/Daily_Notes.yaml": "{title: T, summary: S, command: C}",
        "prompts/a.md": "- aside\n## Tone of voice\n",
        "prompts/My Style.md": "Be brief.\n# Too late\n",
    }
    loaded = load_package(write(tmp_path, package(files)))
    assert [each.name for each in loaded.contributions] == ["runbook:daily-notes", "tone-of-voice", "my-style"]


@pytest.mark.parametrize(
    ("files", "words"), [({}, "does not exist"), (package(skill(), "[]"), "manifest.yaml:12: `permissions` must be")]
)
def test_an_unusable_manifest_says_why(tmp_path, files, words):
    report, loaded, *_ = hosting.load_package(str(write(tmp_path, files)))
    assert loaded is None
    assert words in f"{report.findings[0].file}:{report.findings[0].line}: {report.findings[0].message}"
