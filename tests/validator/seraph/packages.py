"""Small packages for tests, and a short way to read what the validator says about them."""

import posixpath
from pathlib import Path

from seraph_validator.seraph.contribution_types import TYPES

REPOSITORY = Path(__file__).parents[3]
HEAD = """\
id: acme.demo
version: 1.0.0
display_name: Demo
kind: capability-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Acme
trust: local
"""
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
    for kind in TYPES.values():
        if paths := [path for path in files if posixpath.dirname(path) == kind.root]:
            manifest += f"  {kind.key}: [{', '.join(paths)}]\n"
    return {"manifest.yaml": manifest + (f"permissions: {permissions}\n" if permissions else ""), **files}


def write(folder, files):
    """Write text as UTF-8, bytes as they are, and a `Path` as a link to it."""
    for name, content in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            file.symlink_to(content)
        else:
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
