"""Reading and editing an installed package's files; drafts; loose skills."""

from collections.abc import Iterator
from contextlib import contextmanager

from seraph_conformance.core import Group, skip
from seraph_conformance.seraph_host.checks import CREATE, MIGRATION, OBSERVED, OVERVIEW, WORKSTREAM, implied, pages
from seraph_conformance.seraph_host.checks.common import bundled_packages, expect, installed
from seraph_conformance.seraph_host.checks.features import catalog
from seraph_conformance.seraph_host.checks.features.feature import relies_on
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.control import HostWorkspace
from seraph_conformance.seraph_host.options import DISPOSABLE, WORKSPACE
from seraph_conformance.seraph_host.sample_packages import MANIFEST, PackageBuilder, skill_text, workflow_text

source = Group("source")

MANAGED_FOLDER = "workspace-capabilities"


def text_of(host: HostClient, package_id: str, reference: str) -> str:
    return host.source(package_id, reference).expect_success().content


def skill_names(host: HostClient) -> set[str]:
    return {skill.name for skill in host.skills()}


@source.must("SRC-01", "A package's manifest and declared files can be read.", basis=pages(CREATE, WORKSTREAM))
def test_read(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    for reference in (MANIFEST, package["skill"].reference, package["workflow"].reference):
        expect(text_of(seraph_host, package.id, reference), package.read(reference), f"the content of {reference}")


@source.must("SRC-02", "Edits to the manifest, a skill and a workflow are saved.", basis=CREATE)
def test_save(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.low_risk())
    for reference in (package["skill"].reference, package["workflow"].reference, MANIFEST):
        edited = package.read(reference) + "# Édité: 編集済み ✓\n"
        seraph_host.save_source(package, reference, edited).result()
        expect(text_of(seraph_host, package.id, reference), edited, f"the content of {reference} after a save")


@source.should("SRC-03", "A save takes effect at once, and on the installed copy only.", basis=OBSERVED)
def test_save_takes_effect(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package, renamed = seraph_packages.low_risk(), seraph_packages.unique_name()
    reference = package["skill"].reference
    original, digest = package.read(reference), seraph_host.install(package).result().package_digest
    seraph_host.save_source(package, reference, skill_text(renamed)).result()
    names = sorted([renamed, package["workflow"].name])
    expect(sorted(seraph_host.switches(package)), names, "the runtime's list of parts, once the skill is renamed,")
    expect(package.read(reference), original, "the file in the origin folder")
    is_new = seraph_host.inspect(package).package_digest != digest
    assert is_new, "Expected a new digest after a save, but it is the same."


@source.should("SRC-04", "Only declared files can be read or written.", basis=OBSERVED)
def test_undeclared_files(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    text = skill_text(seraph_packages.unique_name())
    package = installed(seraph_host, seraph_packages.low_risk().write("skills/undeclared.md", text))
    outside = seraph_packages.unused_path().with_suffix(".md")
    outside.write_text(text, encoding="utf-8")
    absolute = seraph_packages.host_path(outside)
    # However deep the installed copy lies, this climbs to the root and comes down to the suite's own file.
    climbing = "../" * 32 + absolute.lstrip("/")
    for reference in ("skills/undeclared.md", absolute, climbing, f"skills/{climbing}"):
        seraph_host.source(package, reference).expect_refusal("for an undeclared file")
        seraph_host.save_source(package, reference, text + "Overwritten.\n").expect_refusal(f"for {reference}")
    expect(outside.read_text(encoding="utf-8"), text, "the file outside the package")


@source.should("SRC-05", "A save that would break the package is refused and changes nothing.", basis=OBSERVED)
def test_breaking_save(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.low_risk()
    digest, skill = seraph_host.install(package).result().package_digest, package["skill"]
    saves = {
        "a skill with no front matter": (skill.reference, "No front matter.\n"),
        "a skill that needs an undeclared tool": (skill.reference, skill_text(skill.name, tools=["get_goals"])),
        "a manifest that names an absent file": (
            MANIFEST,
            package.copy().declare("skills", "skills/a.md").read(MANIFEST),
        ),
        "a manifest with another id": (MANIFEST, package.copy(id=f"{package.id}x").read(MANIFEST)),
    }
    for defect, (reference, content) in saves.items():
        seraph_host.save_source(package, reference, content).expect_refusal(f"for {defect}")
    expect(seraph_host.inspect(package).package_digest, digest, "the digest after the refused saves")
    for reference in (skill.reference, MANIFEST):
        expect(text_of(seraph_host, package.id, reference), package.read(reference), f"{reference} after them")


def expect_read_only(host: HostClient, package_id: str, reference: str, addition: str) -> None:
    before = host.source(package_id, reference).expect_success()
    expect(before.editable, False, f"`editable` of {reference}")
    host.save_source(package_id, reference, before.content + addition).expect_refusal("for a read-only file")
    expect(text_of(host, package_id, reference), before.content, f"the content of {reference} afterwards")


@source.must("SRC-06", "A packaged MCP definition is read-only.", basis=pages(OVERVIEW, CREATE))
@relies_on(catalog.mcp_packages)
def test_mcp_is_read_only(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = seraph_packages.empty()
    server = package.add_mcp_server()
    expect_read_only(seraph_host, installed(seraph_host, package).id, server.reference, "auth_hint: Edited\n")


@source.should("SRC-07", "A bundled package's files are read-only.", basis=OBSERVED, needs=[DISPOSABLE])
def test_bundled_is_read_only(seraph_host: HostClient) -> None:
    expect_read_only(seraph_host, bundled_packages(seraph_host)[0].id, MANIFEST, "")


@source.should("SRC-08", "A high-risk save pauses, and its approval is tied to the new text.", basis=OBSERVED)
@relies_on(catalog.gate)
def test_risky_save(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    package = installed(seraph_host, seraph_packages.high_risk())
    reference = package["workflow"].reference
    approved = seraph_host.save_source(package, reference, package.read(reference) + "Approved.\n")
    seraph_host.approve(approved.expect_pause("for a high-risk package"))
    other = seraph_host.save_source(package, reference, package.read(reference) + "Not approved.\n")
    other.expect_pause("again for other text")
    approved.resend().expect_success("for the approved text")


@source.should("SRC-09", "The source routes reach only the exact id.", basis=OBSERVED)
def test_exact_id(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    stem = seraph_packages.unique_name()
    package = installed(seraph_host, seraph_packages.low_risk(id=f"{stem}.a.b"))
    lookalike, when = package.copy(id=f"{stem}.a-b"), f"when only {package.id} is installed"
    seraph_host.source(lookalike, MANIFEST).expect_refusal(when)
    seraph_host.created_packages.add(lookalike.id)  # A host that takes this save renames the installed package.
    seraph_host.save_source(lookalike, MANIFEST, lookalike.read(MANIFEST)).expect_refusal(when)
    expect(text_of(seraph_host, package.id, MANIFEST), package.read(MANIFEST), "the installed manifest afterwards")


@source.must(
    "SRC-10",
    "Drafts land in the managed package, not in the loose folders.",
    basis=pages(OVERVIEW, CREATE),
    needs=[DISPOSABLE],
)
def test_drafts(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    kinds = (("skills", skill_text, seraph_host.skills), ("workflows", workflow_text, seraph_host.workflows))
    for kind, text_for, listing in kinds:
        name = seraph_packages.unique_name()
        in_package = MANAGED_FOLDER in seraph_host.save_draft(kind, text_for(name)).result().file_path
        assert in_package, f"Expected the draft's file_path to be in {MANAGED_FOLDER}/, but it is elsewhere."
        owners = [entry.extension_id for entry in listing() if entry.name == name]
        assert owners, f"Expected the draft among the {kind}, but it is not listed."
        assert owners[0], f"Expected the draft among the {kind} to have an extension_id, but it has none."
        expect(seraph_host.inspect(owners[0]).location, "workspace", "the location of the package that holds the draft")


@source.should(
    "SRC-11", "Invalid drafts, and file names that leave the package, are refused.", basis=OBSERVED, needs=[DISPOSABLE]
)
def test_bad_drafts(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    for kind, text_for in (("skills", skill_text), ("workflows", workflow_text)):
        name = seraph_packages.unique_name()
        seraph_host.save_draft(kind, "No front matter.\n").expect_refusal("for a draft with no front matter")
        seraph_host.save_draft(kind, text_for(name), file_name=f"../../{name}.md").expect_refusal(
            "for ../../ in a name"
        )
        if not seraph_host.save_draft(kind, text_for(name), file_name=f"{name}.md").approved().succeeded:
            skip("the host takes no file_name at all, so refusing a bad one shows nothing")


@source.should("SRC-12", "A draft never overwrites one that has another name.", basis=OBSERVED, needs=[DISPOSABLE])
def test_similar_drafts(seraph_host: HostClient, seraph_packages: PackageBuilder) -> None:
    stem = seraph_packages.unique_name()
    first, second = f"{stem}-draft", f"{stem}.draft"
    seraph_host.save_draft("skills", skill_text(first)).result()
    if not (reply := seraph_host.save_draft("skills", skill_text(second)).approved()).refused:
        reply.expect_success()
    is_kept = first in skill_names(seraph_host)
    assert is_kept, f"Expected the draft {first} to outlast the saving of {second}, but it is gone."


@contextmanager
def loose_file(host: HostClient, workspace: HostWorkspace, kind: str, name: str, text: str) -> Iterator[None]:
    """Keep a file in the workspace's own `skills` or `workflows` folder for the length of a `with` block."""
    folder = workspace.root / kind
    if not folder.exists():
        folder.mkdir()
        host.defer(folder.rmdir)
    host.defer(host.reload)
    with workspace.changed({folder / f"{name}.md": text.encode()}):
        host.reload()
        yield


@source.must("SRC-13", "Loose skill files are still read.", basis=pages(OVERVIEW, MIGRATION), needs=[WORKSPACE])
def test_loose_skill(seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace) -> None:
    name = seraph_packages.unique_name()
    with loose_file(seraph_host, seraph_workspace, "skills", name, skill_text(name)):
        is_listed = name in skill_names(seraph_host)
    assert is_listed, "Expected a skill in the workspace's skills/ folder to be listed after a reload, but it is not."


@source.should(
    "SRC-15",
    "A loose workflow is available, with no manifest to permit it.",
    basis=implied(MIGRATION),
    needs=[WORKSPACE],
)
def test_loose_workflow(
    seraph_host: HostClient, seraph_packages: PackageBuilder, seraph_workspace: HostWorkspace
) -> None:
    name = seraph_packages.unique_name()
    with loose_file(seraph_host, seraph_workspace, "workflows", name, workflow_text(name)):
        found = [each.is_available for each in seraph_host.workflows() if each.name == name]
    expect(found, [True], "`is_available` of each listed workflow with the loose one's name")
