"""Chooses a package's dependencies from one folder of wheels. There is no index, no build and no backtracking."""

import zipfile
from collections import deque
from collections.abc import Iterator
from email import message_from_bytes
from pathlib import Path

from packaging.requirements import Requirement
from packaging.tags import sys_tags
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename
from packaging.version import Version

from seraph_conformance.amadeus_host.adapter import Refused
from seraph_conformance.amadeus_protocol.constants import SDK_NAME


def wheels_needed_by(wheel: Path, wheelhouse: Path | None) -> list[Path]:
    """The newest fitting wheel for each requirement. The SDK may be absent: the Host has one of its own."""
    chosen: dict[str, tuple[Version, Path]] = {}
    followed: set[tuple[str, str]] = set()
    pending = deque([*_requirements(wheel, ""), Requirement(SDK_NAME)])
    while pending:
        requirement = pending.popleft()
        name = canonicalize_name(requirement.name)
        if requirement.url:
            raise Refused(f"The dependency {name} is given as a URL, and this Host installs only from its wheelhouse.")
        if name not in chosen and (fitting := sorted(_fitting(requirement, wheelhouse))):
            chosen[name] = fitting[-1]
        if name not in chosen and name == SDK_NAME:
            continue
        if name not in chosen:
            raise Refused(f"The package needs {requirement}. Put a wheel of it in the Host's wheelhouse.")
        version, file = chosen[name]
        if not requirement.specifier.contains(version, prereleases=True):
            raise Refused(f"The package needs {requirement}, but {version} was chosen for an earlier requirement.")
        for extra in ("", *requirement.extras):
            if (name, extra) not in followed:
                followed.add((name, extra))
                pending += _requirements(file, extra)
    return [file for _, file in chosen.values()]


def _requirements(wheel: Path, extra: str) -> list[Requirement]:
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if name.endswith(".dist-info/METADATA") and name.count("/") == 1]
        if len(names) != 1:
            raise Refused(f"{wheel.name} is not a wheel: it needs exactly one METADATA file.")
        listed = map(Requirement, message_from_bytes(archive.read(names[0])).get_all("Requires-Dist", []))
    return [each for each in listed if each.marker is None or each.marker.evaluate({"extra": extra})]


def _fitting(requirement: Requirement, wheelhouse: Path | None) -> Iterator[tuple[Version, Path]]:
    for file in wheelhouse.glob("*.whl") if wheelhouse else ():
        try:
            name, version, _, tags = parse_wheel_filename(file.name)
        except InvalidWheelFilename:
            continue
        is_wanted = name == canonicalize_name(requirement.name) and version in requirement.specifier
        if is_wanted and not tags.isdisjoint(sys_tags()):
            yield version, file
