"""Hosts that validate wrongly."""

import posixpath
from dataclasses import replace
from pathlib import Path

import httpx

from seraph_conformance.seraph_host.reference import judge
from seraph_conformance.seraph_host.reference.package import LoadError
from tests.conformance.faults import Fault, Patch, before, takes
from tests.conformance.seraph_host.faults.patches import (
    FOLLOWS_LINKS_ANYWHERE,
    VALIDATE,
    edits_answer,
    handles,
    misjudges,
    misreads_manifest,
    recommends,
)


def demand_a_readme(package):
    return () if "README.md" in package.files else (LoadError("layout", "README"),)


def accept_an_empty_folder(call):
    folder = Path(call.body["path"])
    if folder.is_dir() and not any(folder.iterdir()):
        return httpx.Response(200, json={"ok": True, "load_errors": [], "results": []})
    return call.forward()


def normalise_paths(manifest):
    manifest["contributes"]["skills"] = list(map(posixpath.normpath, manifest["contributes"]["skills"]))


def without_scan_results(package):
    return tuple(issue for issue in package.issues if issue.code != "suspicious_context_content")


def refuse_nested_manifests(path):
    if len(list(Path(path).rglob("manifest.yaml"))) > 1:
        raise LookupError("several manifests")


def digest_the_path_too(original, root):
    return judge.judge({**original(root).files, "origin": bytes(root)})


def drop_load_errors(body):
    body.update(ok=all(each["ok"] for each in body["results"]), load_errors=[])


FAULTS = [
    Fault(
        "VAL-01", "demands-a-readme", "a sound package to be ok and clean", [misjudges("load_errors", demand_a_readme)]
    ),
    Fault(
        "VAL-02",
        "plans-a-new-package-as-an-update",
        "the recommended action to be 'install'",
        [recommends("update", "new_install")],
    ),
    Fault(
        "VAL-03",
        "installs-what-it-validates",
        "unknown after a validation",
        [handles(VALIDATE, lambda call: call.divert("install") and call.forward())],
    ),
    Fault(
        "VAL-04",
        "finds-nothing-wrong-with-nothing",
        "an empty folder not to be ok",
        [handles(VALIDATE, accept_an_empty_folder)],
    ),
    Fault(
        "VAL-05",
        "ignores-the-kind",
        "unknown-kind not to be ok",
        [misreads_manifest(lambda manifest: manifest.update(kind="capability-pack"))],
    ),
    Fault(
        "VAL-06",
        "normalises-paths-before-checking-them",
        "skills/../skills/a.md not to be ok",
        [misreads_manifest(normalise_paths)],
    ),
    Fault(
        "VAL-07",
        "ignores-compatibility",
        "needs Seraph 9999 not to be ok",
        [misreads_manifest(lambda manifest: manifest.update(compatibility={"seraph": ">=0"}))],
    ),
    Fault("VAL-08", "follows-links-anywhere", "link to an outside file not to be ok", [FOLLOWS_LINKS_ANYWHERE]),
    Fault(
        "VAL-09",
        "has-one-code-for-everything",
        "ok is False with ['invalid']",
        [misjudges("issues", lambda package: tuple(replace(issue, code="invalid") for issue in package.issues))],
    ),
    Fault(
        "VAL-10",
        "grants-the-network-unasked",
        "not ok with the issue permission_mismatch",
        [misreads_manifest(lambda manifest: manifest["permissions"].update(network=True))],
    ),
    Fault(
        "VAL-11",
        "does-not-derive-boundaries",
        "no boundaries to be ok",
        [misreads_manifest(lambda manifest: manifest["permissions"].setdefault("execution_boundaries", []))],
    ),
    Fault(
        "VAL-12",
        "does-not-scan",
        "not ok with the issue suspicious_context_content",
        [misjudges("issues", without_scan_results)],
    ),
    Fault(
        "VAL-12",
        "scans-code-fences",
        "in a code fence to be ok",
        [takes(judge, "judge", lambda files: {name: text.replace(b"```", b"") for name, text in files.items()})],
    ),
    Fault(
        "VAL-13",
        "counts-every-manifest",
        "was refused with status 400",
        [before(judge, "find_package", refuse_nested_manifests)],
    ),
    Fault(
        "VAL-14", "digests-the-path-too", "the digest of a copy", [Patch(judge, "read_package", digest_the_path_too)]
    ),
    Fault(
        "VAL-15",
        "refuses-only-at-the-install",
        "for a lower version, which validation found ok",
        [edits_answer(VALIDATE, drop_load_errors)],
    ),
]
