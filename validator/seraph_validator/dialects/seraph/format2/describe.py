"""A format 2 package as a reviewer sees it. Every way in which it can ask for more is a permission."""

from collections.abc import Iterator

from seraph_validator.core.files import Files, kind
from seraph_validator.core.wording import quote
from seraph_validator.dialects.description import (
    Cause,
    Description,
    Part,
    Right,
    compare_permissions,
    content_digest,
    digest_of,
    file_digests,
)
from seraph_validator.dialects.ratings import Cost, Risk
from seraph_validator.dialects.seraph.format2 import model
from seraph_validator.dialects.seraph.format2.folder import is_irregular
from seraph_validator.dialects.seraph.format2.model import DESCRIPTOR, PRIORITIES, PROGRAM, Pack
from seraph_validator.dialects.seraph.releases import FORMAT_2_FOLDERS

_APPROVALS = ("always", "on_authority_expansion", "never")
_KIND_OF_LIST = {
    ("authority", "tools"): "tool",
    ("authority", "filesystem"): "filesystem",
    ("authority", "secrets"): "secret",
    ("data_policy", "egress"): "egress",
    ("data_policy", "classes"): "data_access",
}


def describe(pack: Pack, files: Files) -> Description:
    manifest, names = pack.manifest, model.regular_files(files)
    digests = {"package": digest_of(files, names), "authority": model.authority_digest(pack)}
    signature = None
    if pack.has_digest:
        digests["content"] = model.content_digest(files, pack.manifest_path, pack.fields)
    if pack.signed_digest:
        signature = "valid" if pack.signed_digest == digests.get("content") else "digest_mismatch"
    return Description(
        dialect="seraph",
        id=manifest["id"],
        version=manifest["version"],
        name=manifest["display_name"],
        trust=None,
        parts=parts(pack, files),
        permissions=compare_permissions(_declared(pack), _causes(pack, files), ()),
        required_config=(),
        needs_approval=True,
        approval_reasons=("activate", "update"),
        digests=digests,
        signature=signature,
        content=content_digest(file_digests(files, names)),
        manifest_format=2,
        # Without a workflow of the package's own, a job runs a built-in one with the same authority.
        least_risk=_risk_of_jobs(pack),
    )


def parts(pack: Pack, files: Files) -> tuple[Part, ...]:
    """None costs tokens: Seraph is not known to offer a format 2 package's files to the assistant."""
    contributes, acting = pack.manifest["contributes"], _risk_of_jobs(pack)
    found = [Part("capabilities", label, "", acting, Cost(), "") for label in contributes["capabilities"]]
    for key in FORMAT_2_FOLDERS:
        risk = acting if key in ("adapters", "workflows") else "low"
        found += [Part(key, "", path, risk, Cost(), _digest(files, path)) for path in contributes[key]]
    return tuple(found)


def _risk_of_jobs(pack: Pack) -> Risk:
    authority = pack.manifest["authority"]
    if pack.is_adapter or authority["secrets"]:
        return "high"
    may_write = any(not scope.endswith("_read") for scope in authority["filesystem"])
    return "medium" if authority["network"] or may_write else "low"


def _digest(files: Files, path: str) -> str:
    is_file = kind(files, path) == "file" and not is_irregular(files, path)
    return file_digests(files, [path])[path] if is_file else ""


def _declared(pack: Pack) -> Iterator[Right]:
    manifest = pack.manifest
    for (section, key), right in _KIND_OF_LIST.items():
        yield from (Right(right, name) for name in manifest[section][key])
    if manifest["authority"]["network"]:
        yield Right("network")
    yield from (Right("policy_overlay", name) for name in manifest["policy_overlays"])
    for each in manifest["dependencies"]:
        yield Right("dependency", f"{each['id']} at {each['digest'][:12]}", content_digest(each["id"], each["digest"]))
    if leniency := _APPROVALS.index(approval := manifest["authority"]["approval"]):
        yield Right("limit", f"approval: {approval}", "approval", leniency)
    if (on_revoke := manifest["lifecycle"]["revoke_running_jobs"]) != "cancel_at_safe_checkpoint":
        yield Right("limit", f"revoke_running_jobs: {on_revoke}")
    for key, value in manifest["resources"].items():
        amount = list(PRIORITIES).index(value) + 1 if key == "inference_priority" else value
        if amount:
            yield Right("limit", f"{key}: {value}", key, amount)


def _causes(pack: Pack, files: Files) -> Iterator[Cause]:
    for path, tool in pack.steps:
        if tool:
            yield Cause(Right("tool", tool), "needed", f"the workflow {quote(path, 200)}")
    # The operator's approval covers these two files, so any edit asks for a new one.
    for path in (PROGRAM, DESCRIPTOR) if pack.is_adapter else ():
        digest = _digest(files, path)
        yield Cause(Right("code", f"{path} at {digest[:12]}", content_digest(path, digest)), "implied", "the adapter")
