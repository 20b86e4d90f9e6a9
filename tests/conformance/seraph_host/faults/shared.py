"""Mistakes that break more than one requirement."""

from pathlib import Path

import httpx

from seraph_conformance.seraph_host.reference import catalog, files, judge, plan


def follow_links_anywhere(rig):
    rig.wrap(files._problem, lambda real, target, parents: None if target.exists() else real(target, parents))


def accept_invalid_packages(rig):
    rig.stub(plan.insist)


def let_bundled_packages_change(rig):
    """Give the host its own list of (folder, package) pairs, and return it."""
    bundled = list(catalog._bundled())
    rig.stub(catalog._bundled, bundled)
    return bundled


def crash_on_dangling_links(rig, before=lambda files: None):
    @rig.handle("POST .*/install")
    def install(call):
        found, problems = files.read_files(Path(call.body["path"]))
        if not problems:
            return call.forward()
        before(judge.judge(found))
        return httpx.Response(500, text="Internal Server Error")
