"""Small pieces of packages, and a way to see that nothing on disk changed."""

import yaml


def snapshot(root):
    return {path.relative_to(root).as_posix(): path.is_file() and path.read_bytes() for path in root.rglob("*")}


def skill(*tools, name="notes", body="Group the notes by topic.", extra=""):
    return (
        f"---\nname: {name}\ndescription: Tidy notes\nrequires:\n  tools: [{', '.join(tools)}]\n{extra}---\n\n{body}\n"
    )


def manifest_of(root):
    return yaml.safe_load((root / "manifest.yaml").read_bytes())
