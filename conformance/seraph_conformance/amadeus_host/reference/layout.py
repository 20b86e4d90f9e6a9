"""Where things lie in a workspace."""

from dataclasses import dataclass
from pathlib import Path

from seraph_conformance.amadeus_host.reference.record import Install
from seraph_conformance.amadeus_host.results import Refused
from seraph_conformance.amadeus_protocol.launch import Folders, PrivateEnvironment


@dataclass(frozen=True)
class Layout:
    workspace: Path

    @property
    def packages(self) -> Path:
        """A folder for each installed version. One that the record does not name is left over, and gets deleted."""
        return self.workspace / "packages"

    def data(self, package_id: str) -> Path:
        return self.workspace / "data" / package_id

    def log(self, package_id: str) -> Path:
        return self.workspace / "logs" / f"{package_id}.log"

    def environment(self, install: Install) -> PrivateEnvironment:
        return PrivateEnvironment(self.packages / install.folder)

    def folders(self, install: Install) -> Folders:
        package = self.packages / install.folder
        if not package.is_dir():
            raise Refused(f"The files of {install.id} {install.version} are missing. Install it again.")
        if install.root is not None:
            package = self.environment(install).site_packages / install.root
        return Folders(package, self.data(install.id))
