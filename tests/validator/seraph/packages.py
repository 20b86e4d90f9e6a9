"""Small packages for tests, and a short way to read what the validator says about them."""

import posixpath
from pathlib import Path

from seraph_validator import validate
from seraph_validator.dialects.seraph import hosting
from seraph_validator.dialects.seraph.releases import DEFAULT_RELEASE
from tests.validator.packages import SERAPH_MANIFEST, write_files

REPOSITORY = Path(__file__).parents[3]
HEAD = SERAPH_MANIFEST.partition("contributes:")[0].replace("acme.notes", "acme.demo").replace("Acme Notes", "Demo")
GOVERNANCE_DIGEST = "2bfa09d16edb14869cdba1bbf567138e39f7a28b494e5ec8aa92bbe9322113d8"
SIGNED = {
    "prompts/a.md": "# A\n",
    "manifest.yaml": HEAD.replace("local", "verified")
    + f"""\
contributes:
  prompt_packs: [prompts/a.md]
governance:
  provenance:
    source: catalog
  signature:
    key_id: k1
    digest: {GOVERNANCE_DIGEST}
    signature: seraph-sha256-v1:k1:{GOVERNANCE_DIGEST}
""",
}


def package(files, permissions=None, head=HEAD):
    """The files, with a manifest that lists each under the type of its folder."""
    manifest = head + "contributes:\n"
    for kind in DEFAULT_RELEASE.types.values():
        if paths := [path for path in files if posixpath.dirname(path) == kind.root]:
            manifest += f"  {kind.key}: [{', '.join(paths)}]\n"
    return {"manifest.yaml": manifest + (f"permissions: {permissions}\n" if permissions else ""), **files}


def write(folder, files):
    """Write text as UTF-8, bytes as they are, and a `Path` as a link to it."""
    links = {name: target for name, target in files.items() if isinstance(target, Path)}
    for name, target in links.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(target)
    return write_files(folder, {name: content for name, content in files.items() if name not in links})


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def named(identifier, files, permissions=None):
    """A package in a folder of its own, for trees."""
    return under(identifier, package(files, permissions, HEAD.replace("acme.demo", identifier)))


def skill(fields="", body="Group the notes by topic.", name="notes"):
    return {f"skills/{name}.md": f"---\nname: {name}\ndescription: Tidy notes\n{fields}\n---\n{body}\n"}


def findings(folder, files, **options):
    return list(validate(write(folder, files), **options).findings)


def assert_one(found, expected, words):
    """`expected` is "severity rule", and `words` stand in the message or the hint."""
    assert [f"{finding.severity} {finding.rule}" for finding in found] == [expected], found
    assert words in f"{found[0].message} | {found[0].hint}", found


def load_package(folder):
    return hosting.load_package(str(folder)).package
