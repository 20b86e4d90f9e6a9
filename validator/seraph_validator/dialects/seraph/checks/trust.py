"""What a package says about itself: its id, trust and signature, and the approval that installing it asks for."""

from collections.abc import Iterator

from seraph_validator.core import limits
from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.core.diagnostics.rules import LIMIT_EXCEEDED, NOT_CHECKED
from seraph_validator.core.spelling import proposing
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.package import SIGNATURE_ALGORITHM, Signature
from seraph_validator.dialects.seraph.reading.source import ManifestSource, PackageSource
from seraph_validator.dialects.seraph.releases import FIRST_PARTY_PREFIX
from seraph_validator.dialects.seraph.rules import packages as rules

_LONGEST_FOLDER_NAME = 255
_SIGNATURE = ("governance", "signature")


def check_trust(package: PackageSource) -> Iterator[Diagnostic]:
    manifest = package.manifest
    if not manifest.reported.touches("id"):
        yield from check_id(manifest)
    if manifest.model.signature and package.release.has_governance and not manifest.reported.touches("governance"):
        yield from _check_signature(package, manifest.model.signature)
    yield from _check_approval(package)


def with_digest(package: PackageSource, diagnostic: Diagnostic) -> Diagnostic:
    """For a `digest` that is malformed or missing, say the right one: `inspect` refuses such a manifest."""
    route, signature = diagnostic.place.route or (), package.manifest.model.signature
    is_about_it = route == (*_SIGNATURE, "digest") or (route == _SIGNATURE and signature and not signature.digest)
    if not is_about_it or not diagnostic.upstream:
        return diagnostic
    from seraph_validator.dialects.seraph.model.digests import governance_digest

    try:
        actual = governance_digest(package.context.files, package.model)
    except ReadError:
        return diagnostic
    return diagnostic._replace(hint=f"{diagnostic.hint.rstrip('.')}; the `digest` of these files is `{actual}`")


def check_id(manifest: ManifestSource) -> Iterator[Diagnostic]:
    model, document = manifest.model, manifest.document
    folder = slug(model.id)
    if manifest.release.type_of_folder(folder):
        message = f"this id installs into the folder `{folder}`, where Seraph looks for no package, so installing fails"
        yield Diagnostic(rules.UNUSABLE_ID, document.at("id"), message, f"put your name first, as in `acme.{folder}`")
    elif len(folder) > _LONGEST_FOLDER_NAME:
        message = f"the id has {len(folder)} characters, too many for the name of its install folder"
        hint = f"shorten it to {_LONGEST_FOLDER_NAME} or fewer"
        yield Diagnostic(rules.UNUSABLE_ID, document.at("id"), message, hint)
    is_first_party = model.id.startswith(FIRST_PARTY_PREFIX) and "seraph" in model.publisher.lower()
    if model.trust == "bundled" and not is_first_party:
        message = "only Seraph's own packages are `bundled`, yet Seraph believes this and shows the package as trusted"
        yield Diagnostic(
            rules.SELF_DECLARED_TRUST,
            document.at("trust"),
            message,
            proposing("bundled", "local", "write `trust: local`"),
        )
    elif model.id in manifest.release.core_packages and model.trust != "bundled":
        message = f"Seraph ships a package with the id {quote(model.id)}, and this one overrides it"
        yield Diagnostic(rules.BUNDLED_NAME, document.at("id"), message, "choose another id, unless that is the aim")


def _check_signature(package: PackageSource, signature: Signature) -> Iterator[Diagnostic]:
    from seraph_validator.dialects.seraph.model.digests import governance_digest, signature_status, signature_text

    manifest = package.manifest
    try:
        actual = governance_digest(package.context.files, package.model)
    except ReadError as error:
        # Seraph takes a package of any size, and reads its signature only when it is `verified`.
        if error.diagnostic.rule is LIMIT_EXCEEDED and manifest.model.trust != "verified":
            message = f"the signature was not checked, since {error}"
            yield Diagnostic(NOT_CHECKED, manifest.document.key_at(*_SIGNATURE), message, error.diagnostic.hint)
        else:
            yield error.diagnostic
        return
    is_verified, status = manifest.model.trust == "verified", signature_status(signature, actual)
    if status == "valid":
        if is_verified:
            message = "the signature matches, yet Seraph cannot install a `verified` package: it wants a review first"
            hint = "write `trust: local`: only an installed package can be reviewed, and a signature proves no origin"
            yield Diagnostic(rules.KEYLESS_SIGNATURE, manifest.document.at("trust"), message, hint)
        return
    expected = quote(signature_text(signature.key_id, actual), 300)
    key, message, hint = {
        "unsupported_algorithm": (
            "algorithm",
            f"Seraph does not support the algorithm {quote(signature.algorithm)}",
            proposing(signature.algorithm, SIGNATURE_ALGORITHM),
        ),
        "digest_mismatch": (
            "digest",
            "the signed digest does not match the package's files",
            f"if the files are as you intend, write `{actual}` here and at the end of `signature`",
        ),
        "invalid": ("signature", "the signature does not fit its `key_id` and `digest`", f"write {expected}"),
    }[status]
    if status == "digest_mismatch" and (ending := _signed_line_ending(package, signature.digest)):
        message = f"the files were signed with {ending} line endings, which have changed since"
        hint = f"restore them, and keep Git from converting them with `* -text` in `.gitattributes`; or sign `{actual}`"
    message += ", so installing is refused" if is_verified else ", though Seraph checks that only when `verified`"
    place = manifest.document.at(*_SIGNATURE, key)
    yield Diagnostic(rules.BAD_SIGNATURE, place, message, hint, severity=None if is_verified else "warning")


def _signed_line_ending(package: PackageSource, digest: str) -> str | None:
    from seraph_validator.dialects.seraph.model.digests import digested_files, governance_digest

    endings = {"LF": b"\n", "CRLF": b"\r\n"}
    files, model = package.context.files, package.model
    # This only improves a message, and takes two more digests, with the files in memory.
    if sum(map(files.size, digested_files(files))) > limits.TEXT.most or package.context.meter.share > 0.1:
        return None
    return next((name for name in endings if governance_digest(files, model, endings[name]) == digest), None)


def _check_approval(package: PackageSource) -> Iterator[Diagnostic]:
    tools = package.release.tools
    uses = ((source, need) for source in package.contributions for need in source.model.needs if need.kind == "tool")
    risky = [(source, need) for source, need in uses if need.name in tools and tools[need.name].risk == "high"]
    if risky and not package.model.lifecycle_boundaries:
        source, need = risky[0]
        message = f"{quote(need.name)} is a high-risk tool, yet Seraph installs this package without asking"
        hint = "say in the package's description what it does with the tool, so that operators can decide"
        yield Diagnostic(rules.UNAPPROVED_RISK, source.document.at(*need.route), message, hint)
