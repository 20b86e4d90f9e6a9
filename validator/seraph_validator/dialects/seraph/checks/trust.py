"""What a package says about itself: its id, trust and signature, and the approval that installing it asks for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from seraph_validator.core.diagnostics import Diagnostic, ReadError
from seraph_validator.core.values import slug
from seraph_validator.core.wording import quote
from seraph_validator.dialects.seraph.model.package import SIGNATURE_ALGORITHM, SeraphPackage, Signature
from seraph_validator.dialects.seraph.releases.bundled import CORE_PACKAGES, FIRST_PARTY_PREFIX
from seraph_validator.dialects.seraph.releases.contribution_types import type_of_folder
from seraph_validator.dialects.seraph.releases.tools import TOOLS
from seraph_validator.dialects.seraph.rules import packages as rules

if TYPE_CHECKING:
    from seraph_validator.core.context import Context
    from seraph_validator.dialects.seraph.reading.contribution import ContributionSource
    from seraph_validator.dialects.seraph.reading.manifest import ManifestSource

_LONGEST_FOLDER_NAME = 255
_SIGNATURE = ("governance", "signature")


def check_trust(context: Context, manifest: ManifestSource, sources: list[ContributionSource]) -> None:
    if not manifest.reported.touches("id"):
        _check_id(context, manifest)
    if manifest.model.signature and not manifest.reported.touches("governance"):
        _check_signature(context, manifest, manifest.model.signature)
    _check_approval(context, manifest, sources)


def _check_id(context: Context, manifest: ManifestSource) -> None:
    model, document = manifest.model, manifest.document
    folder = slug(model.id)
    if type_of_folder(folder):
        message = f"this id installs into the folder `{folder}`, where Seraph looks for no package, so installing fails"
        context.report(
            Diagnostic(rules.UNUSABLE_ID, document.at("id"), message, f"put your name first, as in `acme.{folder}`")
        )
    elif len(folder) > _LONGEST_FOLDER_NAME:
        message = f"the id has {len(folder)} characters, too many for the name of its install folder"
        context.report(
            Diagnostic(rules.UNUSABLE_ID, document.at("id"), message, f"shorten it to {_LONGEST_FOLDER_NAME} or fewer")
        )
    is_first_party = model.id.startswith(FIRST_PARTY_PREFIX) and "seraph" in model.publisher.lower()
    if model.trust == "bundled" and not is_first_party:
        message = "only Seraph's own packages are `bundled`, yet Seraph believes this and shows the package as trusted"
        context.report(Diagnostic(rules.SELF_DECLARED_TRUST, document.at("trust"), message, "write `trust: local`"))
    elif model.id in CORE_PACKAGES and model.trust != "bundled":
        message = f"Seraph ships a package with the id {quote(model.id)}, and this one overrides it"
        context.report(
            Diagnostic(rules.BUNDLED_NAME, document.at("id"), message, "choose another id, unless that is the aim")
        )


def _check_signature(context: Context, manifest: ManifestSource, signature: Signature) -> None:
    from seraph_validator.dialects.seraph.model.digests import governance_digest, signature_status, signature_text

    try:
        actual = governance_digest(context.files)
    except ReadError as error:
        context.report(error.diagnostic)
        return
    is_verified, status = manifest.model.trust == "verified", signature_status(signature, actual)
    if status == "valid":
        if is_verified:
            message = "the signature matches the files, but it has no key: it proves nothing about who made them"
            hint = (
                "Seraph blocks a `verified` package until the operator has reviewed it; a `local` one needs no review"
            )
            context.report(Diagnostic(rules.KEYLESS_SIGNATURE, manifest.document.at("trust"), message, hint))
        return
    expected = quote(signature_text(signature.key_id, actual), 300)
    key, message, hint = {
        "unsupported_algorithm": (
            "algorithm",
            f"Seraph does not support the algorithm {quote(signature.algorithm)}",
            f"write `{SIGNATURE_ALGORITHM}`",
        ),
        "digest_mismatch": (
            "digest",
            "the signed digest does not match the package's files",
            f"if the files are as you intend, write `{actual}` here and at the end of `signature`",
        ),
        "invalid": ("signature", "the signature does not fit its `key_id` and `digest`", f"write {expected}"),
    }[status]
    message += ", so installing is refused" if is_verified else ", though Seraph checks that only when `verified`"
    place = manifest.document.at(*_SIGNATURE, key)
    context.report(Diagnostic(rules.BAD_SIGNATURE, place, message, hint, severity=None if is_verified else "warning"))


def _check_approval(context: Context, manifest: ManifestSource, sources: list[ContributionSource]) -> None:
    for source in sources:
        for need in source.model.needs:
            if need.kind != "tool" or need.name not in TOOLS or TOOLS[need.name].risk != "high":
                continue
            if not SeraphPackage(
                manifest.model, tuple(each.model for each in sources), manifest.fields
            ).lifecycle_boundaries:
                message = f"{quote(need.name)} is a high-risk tool, yet Seraph installs this package without asking"
                hint = "say in the package's description what it does with the tool, so that operators can decide"
                context.report(Diagnostic(rules.UNAPPROVED_RISK, source.document.at(*need.route), message, hint))
            return
