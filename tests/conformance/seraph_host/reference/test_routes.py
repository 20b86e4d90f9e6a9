"""What the reference host promises beyond the conformance suite, which accepts any refusal for any reason."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from seraph_conformance.seraph_host.reference import approvals
from seraph_conformance.seraph_host.reference.config import MASK
from seraph_conformance.seraph_host.sample_packages import skill_text, workflow_text
from seraph_validator import validate
from seraph_validator.core.files import Folder
from seraph_validator.dialects.seraph.model.digests import governance_digest, signature_text
from tests.conformance.seraph_host.reference.operator import approval_id

SECRET = "canary-secret"


def test_refusals_have_the_status_codes_of_seraph(operator, packages):
    package, unknown = packages.low_risk(), packages.low_risk()
    operator.install(package)
    steps = [
        ("validate", str(packages.unused_path()), 400),
        ("validate", packages.low_risk(version="one").host_path, 400),
        ("validate", str(packages.root), 400),
        ("validate", packages.low_risk(compatibility={"seraph": ">=9999"}).host_path, 200),
        ("install", str(packages.unused_path()), 422),
        ("install", package.host_path, 409),
        ("install", package.copy(version="2").host_path, 422),
        ("update", unknown.host_path, 422),
        ("update", package.host_path, 422),
        ("update", package.copy(version="0.1").host_path, 422),
        ("install", f"{unknown.host_path}/manifest.yaml", 201),
    ]
    assert [(route, path, operator.act(route, path=path).status_code) for route, path, _ in steps] == steps
    assert operator.delete("/api/extensions/seraph.core-capabilities").status_code == 409


def test_a_package_is_found_below_the_path(operator, packages):
    package = packages.low_risk()
    assert operator.do("validate", path=str(packages.root))["path"] == package.host_path


def test_every_example_installs(operator, pytestconfig):
    examples = sorted((pytestconfig.rootpath / "examples/seraph").glob("*/manifest.yaml"))
    assert {operator.do("install", path=str(path))["extension"]["status"] for path in examples} == {"ready"}


def test_the_bundled_packages_pass_the_validator(operator):
    roots = [each["root_path"] for each in operator.get("/api/extensions").json()["extensions"]]
    assert [validate(root, profile="reference").ok for root in roots] == [True] * 4


@pytest.mark.parametrize(("declared", "ok"), [({}, True), ({"execution_boundaries": []}, False)])
def test_boundaries_are_derived_only_when_left_out(operator, packages, declared, ok):
    package = packages.high_risk(permissions={"tools": ["write_file"], **declared})
    verdict = operator.validate(package)
    assert (verdict["ok"], verdict["approval_profile"]["lifecycle_boundaries"]) == (ok, ["workspace_write"])


def test_a_preset_may_name_a_server_that_the_host_has(operator, packages):
    package = packages.empty().permit(boundaries=["external_mcp"], network=True)
    package.add_definition("preset", "toolset_presets", "presets/toolset", include_mcp_servers=["notes"])
    assert not operator.validate(package)["ok"]
    operator.post("/api/mcp/servers", json={"name": "notes", "url": "https://kit.invalid/", "enabled": False})
    assert operator.validate(package)["ok"]
    assert operator.install(package)["status"] == "ready"


def test_a_correctly_signed_package_installs_and_cannot_be_edited(operator, packages):
    governance = {"provenance": {"source": "catalog"}}
    package = packages.low_risk(trust="verified", governance=governance)
    digest = governance_digest(Folder(str(package.root)))
    signature = {"key_id": "k", "digest": digest, "signature": signature_text("k", digest)}
    package.set(governance={**governance, "signature": signature})
    assert operator.install(package)["trust"] == "verified"
    edit = operator.act(f"{package.id}/source", reference="skills/skill.md", content=skill_text("other"))
    assert edit.status_code == 422


def test_what_is_installed_is_what_was_approved(operator, packages, monkeypatch):
    package = packages.high_risk()
    approved = package.read("skills/skill.md")
    operator.approve(operator.act("install", path=package.host_path))
    require = approvals.require

    def swap_behind_the_gate(*arguments):
        require(*arguments)
        package.write("skills/skill.md", skill_text("swapped"))

    monkeypatch.setattr(approvals, "require", swap_behind_the_gate)
    assert Path(operator.install(package)["root_path"], "skills/skill.md").read_text() == approved


def test_the_raw_switch_is_no_way_round_the_gate(operator, packages):
    package = packages.high_risk()
    operator.install(package)
    route = f"/api/workflows/{package['workflow'].name}"
    assert operator.put(route, json={"enabled": False}).status_code == 200
    assert approval_id(operator.put(route, json={"enabled": True}))


def test_a_folder_put_there_by_hand_is_listed_or_explained(operator, packages, workspace):
    package = packages.low_risk()
    for folder in "first", "second":
        shutil.copytree(package.root, workspace / "extensions" / folder)
    assert operator.inspect(package.id)["root_path"] == str(workspace / "extensions/first")
    (error,) = operator.get("/api/extensions").json()["load_errors"]
    assert error["source"] == str(workspace / "extensions/second")


def test_a_package_whose_folder_is_gone_can_be_removed(operator, packages):
    package = packages.low_risk()
    shutil.rmtree(operator.install(package)["root_path"])
    assert operator.inspect(package.id)["status"] == "degraded"
    assert operator.delete(f"/api/extensions/{package.id}").status_code == 200


def test_a_skill_with_an_unknown_tool_is_not_available(operator, packages):
    package = packages.empty().permit(tools=["no_such_tool"])
    name = package.add_skill(tools=["no_such_tool"]).name
    operator.install(package)
    entry = operator.listed("skills")[name]
    assert (entry["is_available"], entry["missing_tools"]) == (False, ["no_such_tool"])


def test_a_manual_server_shows_no_credential(operator):
    server = {"name": "notes", "url": f"https://me:{SECRET}@kit.invalid/", "enabled": False, "headers": {"X": SECRET}}
    answers = [
        operator.post("/api/mcp/servers", json=server),
        operator.post("/api/mcp/servers/notes/token", json={"token": SECRET}),
        operator.get("/api/mcp/servers"),
    ]
    assert [(answer.is_success, SECRET in answer.text) for answer in answers] == [(True, False)] * 3


class TestSecrets:
    @pytest.fixture
    def package(self, operator, packages):
        package = packages.empty()
        package.add_managed_connector(password=True)
        operator.install(package)
        return package

    def config(self, package, token=SECRET, **more):
        return {"managed_connectors": {package["service"].name: {"account": "a", "token": token, **more}}}

    def test_an_approval_is_for_one_value(self, operator, package):
        route = f"{package.id}/configure"
        operator.approve(operator.act(route, config=self.config(package)))
        assert approval_id(operator.act(route, config=self.config(package, "another")))
        assert operator.act(route, config=self.config(package)).status_code == 200

    def test_no_refusal_quotes_one(self, operator, package):
        for config in [self.config(package, base_url=SECRET), self.config(package, [SECRET]), SECRET]:
            response = operator.act(f"{package.id}/configure", config=config)
            assert response.status_code == 422
            assert SECRET not in response.text
        assert SECRET not in operator.get("/api/audit/events").text

    def test_the_mask_cannot_stand_for_nothing(self, operator, package):
        assert operator.act_approved(f"{package.id}/configure", config=self.config(package, MASK)).status_code == 422

    def test_removal_erases_them_from_the_disk(self, operator, package, workspace):
        operator.do(f"{package.id}/configure", config=self.config(package))
        database = workspace / "state.sqlite3"
        assert SECRET.encode() in database.read_bytes()
        operator.approve(operator.delete(f"/api/extensions/{package.id}"))
        operator.delete(f"/api/extensions/{package.id}").raise_for_status()
        assert SECRET.encode() not in database.read_bytes()


class TestDrafts:
    def save(self, operator, content, kind="skills", **more):
        return operator.post(f"/api/{kind}/save", json={"content": content, **more})

    def test_saving_a_name_again_replaces_it(self, operator):
        paths = [self.save(operator, skill_text("note", body=body)).json()["file_path"] for body in ("One", "Two")]
        assert paths[0] == paths[1]
        assert Path(paths[0]).read_text().endswith("Two\n")

    def test_a_file_name_cannot_take_another_draft(self, operator):
        self.save(operator, skill_text("first"), file_name="a.md")
        assert self.save(operator, skill_text("second"), file_name="A.md").status_code == 400
        assert "first" in operator.listed("skills")

    def test_permissions_follow_the_content(self, operator, workspace):
        self.save(operator, skill_text("search", tools=["web_search"]))
        self.save(operator, workflow_text("read"), "workflows")
        manifest = yaml.safe_load((workspace / "extensions/workspace-capabilities/manifest.yaml").read_text())
        assert manifest["permissions"] == {"tools": ["read_file", "web_search"], "network": True}
        assert operator.listed("workflows")["read"]["is_available"]


@pytest.mark.parametrize(
    "value",
    ["1e999", "NaN", '"\\ud800"', "[" * 40 + "]" * 40, "[" * 100_000, "9" * 5_000, json.dumps("x" * 300_000)],
    ids=["infinite", "nan", "surrogate", "deep", "unclosed", "long number", "large"],
)
def test_a_config_that_could_not_be_listed_is_refused(operator, value):
    route, headers = "/api/extensions/seraph.core-capabilities/configure", {"Content-Type": "application/json"}
    assert operator.post(route, content=f'{{"config": {{"a": {value}}}}}', headers=headers).is_client_error
    assert operator.inspect("seraph.core-capabilities")["config"] == {}


@pytest.mark.parametrize("path", ["", " ", "a\0b", "x" * 5_000, "~nobody-of-this-name"], ids=len)
def test_a_path_that_names_nothing_is_refused(operator, path):
    assert operator.act("validate", path=path).status_code == 400


def test_text_that_is_not_unicode_does_not_break_the_listings(operator, packages):
    package = packages.low_risk()
    package.write("skills/skill.md", '---\nname: "a\\ud800"\ndescription: "\\udfff"\n---\n')
    operator.install(package)
    operator.do(f"{package.id}/disable")
    assert operator.listed("skills")["a\ud800"]["enabled"] is False
