"""Steps and assertions that several groups of checks share."""

import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier
from typing import Any, TypeVar

from seraph_conformance.core import skip, untestable
from seraph_conformance.seraph_host.client import HostClient, PackageOrId, id_of
from seraph_conformance.seraph_host.models import Extension
from seraph_conformance.seraph_host.sample_packages import MANIFEST, PackageBuilder, SamplePackage, skill_text

Value = TypeVar("Value")

BROKEN_YAML = "name: [never closed\n"
FALSY_CONFIG = {"off": False, "zero": 0, "blank": "", "none": [], "empty": {}, "nested": {"off": False, "all": [0, ""]}}


def expect(found: object, expected: object, what: str) -> None:
    if found != expected:
        raise AssertionError(f"Expected {what} to be {expected!r}, but it is {found!r}.")


def expect_config(found: object, expected: object, what: str) -> None:
    """Compared as JSON, since Python takes False and 0 for the same. A failure names the first key that differs."""
    if isinstance(found, dict) and isinstance(expected, dict):
        for key, value in expected.items():
            if key not in found:
                raise AssertionError(f"Expected {what} to hold {json.dumps(value)} at `{key}`, but it has no such key.")
            expect_config(found[key], value, f"{what} at `{key}`")
    expect(json.dumps(found, sort_keys=True), json.dumps(expected, sort_keys=True), what)


def known_digest(digest: str | None) -> str:
    """Two missing digests would be equal, whatever had changed."""
    if not digest:
        skip("needs a package_digest, which this host does not give (see VAL-14)")
    return digest


def config_for(package: SamplePackage, **values: str) -> dict[str, Any]:
    return {"managed_connectors": {package["service"].name: values}}


def is_about(details: dict[str, Any] | None, package: SamplePackage) -> bool:
    """A host that could not read a package knows it only by its path."""
    return details is not None and details.get("name") in (package.id, package.host_path, package.root.name)


def expect_absent(host: HostClient, package: PackageOrId, when: str) -> None:
    if host.find(package) is not None:
        raise AssertionError(f"Expected {id_of(package)} to be unknown {when}, but the host has it.")
    parts = host.if_served(lambda: host.switches(package))
    expect(sorted(parts), [], f"the runtime's list of its skills and workflows {when}")


def expect_switches(host: HostClient, package: SamplePackage, labels: Sequence[str], enabled: bool, when: str) -> None:
    """These, and no others, are the package's skills and workflows in the runtime's listings."""
    expected = {package[label].name: enabled for label in labels}
    expect(host.switches(package), expected, f"the runtime's list of what is on {when}")


def expect_parts(host: HostClient, package: SamplePackage, labels: Sequence[str], what: str) -> None:
    """The same, whether they are on or off."""
    expect(sorted(host.switches(package)), sorted(package[label].name for label in labels), what)


def expect_all_off(host: HostClient, package: SamplePackage, when: str) -> None:
    expect([name for name, on in host.switches(package).items() if on], [], f"the list of parts that are on {when}")


def installed(host: HostClient, package: SamplePackage) -> SamplePackage:
    host.install(package).result()
    return package


def install_enabled(host: HostClient, package: SamplePackage) -> SamplePackage:
    """A host may install a package switched off."""
    if not host.install(package).result().enabled:
        host.enable(package).result()
    return package


def disabled_high_risk(host: HostClient, packages: PackageBuilder) -> SamplePackage:
    package = installed(host, packages.high_risk())
    host.disable(package).result()
    return package


def bundled_packages(host: HostClient) -> list[Extension]:
    """The smallest first, since overriding that one disturbs least."""
    bundled = [extension for extension in host.extensions() if extension.location == "bundled"]
    if not bundled:
        untestable("the host has no bundled package")
    return sorted(bundled, key=lambda extension: (len(extension.contributions), extension.id))


def override_of(packages: PackageBuilder, bundled_id: str) -> SamplePackage:
    return packages.low_risk(id=bundled_id, version="9999.1.1")


def make_symlink(path: Path, target: Path) -> None:
    """The link is relative, so that it means the same where the host knows the shared folder by another name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(os.path.relpath(target, path.parent), target_is_directory=target.is_dir())
    except OSError as error:
        untestable(f"the shared folder cannot hold a symbolic link: {error.strerror}")


def link_to_outside_skill(packages: PackageBuilder, package: SamplePackage, reference: str) -> str:
    """Make `reference` a link to a skill file outside the package, and return that skill's name."""
    outside = packages.unused_path()
    outside.write_text(skill_text(outside.name), encoding="utf-8")
    make_symlink(package.root / reference, outside)
    return outside.name


def has_copy_of(host: HostClient, package: SamplePackage, reference: str, marker: str) -> bool:
    """Whether the installed package holds an undeclared skill file with this text in it."""
    # Only a declared file can be read back. If the host left the file out, or kept a link, the save is refused.
    host.save_source(package, MANIFEST, package.copy().declare("skills", reference).read(MANIFEST)).approved()
    return marker in str(host.source(package, reference).field("content"))


def with_missing_file(package: SamplePackage) -> SamplePackage:
    return package.declare("skills", "skills/absent.md")


def with_dangling_link(packages: PackageBuilder) -> SamplePackage:
    package = packages.low_risk()
    make_symlink(package.root / "notes.txt", package.root / "absent.txt")
    return package


def wrongly_signed(packages: PackageBuilder) -> SamplePackage:
    digest = "0" * 64
    signature = {"key_id": "kit-test", "digest": digest, "signature": f"seraph-sha256-v1:kit-test:{digest}"}
    return packages.low_risk(trust="verified", governance={"provenance": {"source": "test"}, "signature": signature})


def in_parallel(steps: Sequence[Callable[[], Value]]) -> list[Value]:
    barrier = Barrier(len(steps))

    def run(step: Callable[[], Value]) -> Value:
        barrier.wait()
        return step()

    with ThreadPoolExecutor(len(steps)) as pool:
        return list(pool.map(run, steps))
