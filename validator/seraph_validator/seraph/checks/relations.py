"""The packages of one target, judged together: ids, names that clash, and names that refer to nothing."""

from __future__ import annotations

from pathlib import PurePath
from typing import TYPE_CHECKING

from seraph_validator.engine.problems import Place
from seraph_validator.engine.wording import quote
from seraph_validator.rules import seraph_packages as rules
from seraph_validator.seraph.checks.clashes import check_clashes
from seraph_validator.seraph.checks.references import check_references
from seraph_validator.seraph.names import slug

if TYPE_CHECKING:
    from collections.abc import Sequence

    from seraph_validator.engine.dialect import Peer
    from seraph_validator.options import Options


def relate(peers: Sequence[Peer], options: Options) -> None:
    roots = {peer.candidate.root for peer in peers if not peer.installed and not peer.summary.is_foreign}
    for peer in (peer for peer in peers if peer.summary.is_foreign and not peer.installed):
        # Inside a package it is already reported, as that package's second manifest.
        if not any(parent.as_posix() in roots for parent in PurePath(peer.candidate.root).parents):
            _report_foreign(peer)
    # A package replaces the installed version of itself.
    own_ids = {peer.summary.id for peer in peers if not peer.installed}
    peers = [peer for peer in peers if peer.summary.facts and not (peer.installed and peer.summary.id in own_ids)]
    _check_ids(peers)
    check_clashes(peers, options)
    check_references(peers, options)


def _report_foreign(peer: Peer) -> None:
    """Beside real packages it is only in the way. With none, the run has checked nothing."""
    message = "this is not a Seraph manifest: it has no `contributes`, `compatibility`, `display_name` or `trust`"
    hint = "if it belongs to another program, exclude it in the settings; `seraph-kit new` starts a real one"
    place, upstream = Place(peer.candidate.manifest, 0, 0), None if peer.has_real_neighbour else "manifest"
    peer.check.report(rules.FOREIGN_MANIFEST, place, message, hint, upstream=upstream)


def _check_ids(peers: Sequence[Peer]) -> None:
    holders: dict[str, Peer] = {}
    for peer in sorted(peers, key=lambda peer: not peer.installed):
        if not (identifier := peer.summary.id) or (first := holders.setdefault(slug(identifier), peer)) is peer:
            continue
        where = quote(first.candidate.root, 200)
        if first.summary.id == identifier:
            message = f"the package at {where} also has the id {quote(identifier)}"
        else:
            message = f"this package and the one at {where} both install into the folder {quote(slug(identifier))}"
        place = peer.summary.facts.id_place
        hint = "only one of them can be installed: give each its own id"
        peer.check.report(rules.PACKAGE_ID_CLASH, place, message, hint, severity="error" if first.installed else None)
