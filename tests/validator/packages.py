"""The smallest sound package of each dialect, and a way to write variations of them."""

import json
import re

from seraph_validator import dialects
from seraph_validator.commands import new
from seraph_validator.dialects.scaffolding import Identity

SERAPH_MANIFEST = """\
id: acme.notes
version: 1.0.0
display_name: Acme Notes
kind: capability-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Acme
trust: local
contributes:
  skills: [skills/notes.md]
"""
AMADEUS_MANIFEST = {
    "schema": "amadeus.extension/v1",
    "id": "acme.notes",
    "version": "1.0.0",
    "display_name": "Acme Notes",
    "description": "Tidies meeting notes.",
    "author": {"name": "Acme"},
    "engines": {"amadeus_host_api": ">=0.1,<0.2"},
    "runtime": {"kind": "none"},
    "contributes": {"skill": [{"id": "notes", "contract": "amadeus.skill/v0", "path": "skills/notes"}]},
}
SKILL = "---\nname: notes\ndescription: Tidy meeting notes\n---\n\nGroup the notes by topic.\n"

STARTERS = {name: dialects.load(name).starter_types for name in dialects.DIALECTS}


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def seraph_package(root, files=None):
    """A manifest among `files` replaces only the top-level keys that it has."""
    files = {"skills/notes.md": SKILL, "manifest.yaml": "", **(files or {})}
    given = files["manifest.yaml"]
    if isinstance(given, str):
        blocks = re.split(r"(?m)^(?=[a-z])", SERAPH_MANIFEST)
        kept = [block for block in blocks if block and not re.search(f"(?m)^{block.partition(':')[0]}:", given)]
        files["manifest.yaml"] = "".join(kept) + given
    return write_files(root, files)


def amadeus_package(root, files=None):
    """As `seraph_package`. A manifest that is not a JSON object is written as it is."""
    files = {"skills/notes/SKILL.md": SKILL, "amadeus-extension.json": "{}", **(files or {})}
    try:
        merged = {**AMADEUS_MANIFEST, **json.loads(files["amadeus-extension.json"])}
    except (ValueError, TypeError):
        return write_files(root, files)
    return write_files(root, files | {"amadeus-extension.json": json.dumps(merged, indent=2)})


def rules_of(report):
    return [finding.rule for finding in report.findings]


def scaffold(package_id, name, types=(), *, dialect="seraph", publisher=None, **options):
    return dict(new.scaffold(dialect, Identity.of(package_id, name, publisher), types, **options).files)
