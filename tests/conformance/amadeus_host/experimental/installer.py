"""Installs as the experimental Host does: a virtual environment, then `pip install --target` for SDK and wheel."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from seraph_conformance.amadeus_host import Refused
from seraph_conformance.amadeus_host.reference.installer import Installer
from seraph_conformance.amadeus_protocol.launch import PrivateEnvironment

SDK = {"__init__.py": b"", "runner.py": Path(__file__).with_name("sdk_runner.py").read_bytes()}


def pip_install(wheel, site):
    pip = [sys.executable, "-m", "pip", "--isolated", "--disable-pip-version-check", "install", "--no-index"]
    done = subprocess.run([*pip, "--no-compile", "--only-binary=:all:", "--target", site, wheel], capture_output=True)
    if done.returncode:
        raise Refused(f"pip refused {wheel.name}: {done.stderr.decode(errors='replace')[-300:]}")


class CachedPip:
    """pip is slow, so it runs once for each set of names and metadata. It copies the other members unread."""

    def __init__(self, folder, sdk=SDK):
        self._folder = folder
        self._results = {}
        wheel = folder / "amadeus_extension_sdk-0.1.0-py3-none-any.whl"
        info = "amadeus_extension_sdk-0.1.0.dist-info"
        with zipfile.ZipFile(wheel, "w") as archive:
            for name, content in sdk.items():
                archive.writestr(f"amadeus_extension/{name}", content)
            archive.writestr(f"{info}/METADATA", "Metadata-Version: 2.1\nName: amadeus-extension-sdk\nVersion: 0.1.0\n")
            archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
            archive.writestr(f"{info}/RECORD", "")
        pip_install(wheel, folder / "sdk")

    def install(self, wheel, site):
        with zipfile.ZipFile(wheel) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        metadata = [content for name, content in members.items() if ".dist-info/" in name and "RECORD" not in name]
        key = (wheel.name, *members, *metadata)
        if key not in self._results:
            self._results[key] = self._run_pip(wheel, members)
        result, copied = self._results[key]
        shutil.copytree(result, site, dirs_exist_ok=True)
        for name in copied:
            (site / name).write_bytes(members[name])

    def _run_pip(self, wheel, members):
        result = self._folder / str(len(list(self._folder.iterdir())))
        shutil.copytree(self._folder / "sdk", result)
        pip_install(wheel, result)
        placed = [name for name in members if (result / name).is_file()]
        return result, [name for name in placed if (result / name).read_bytes() == members[name]]


class PipInstaller(Installer):
    def __init__(self, layout, pip, schemas):
        super().__init__(layout, None)
        self._pip = pip
        self._schemas = schemas

    def _place(self, package, source, digest):
        if package.form != "wheel":
            raise Refused("Only a wheel can be installed.")
        if package.manifest["schema"] not in self._schemas:
            raise Refused("The manifest is not valid.")
        if package.manifest.get("permissions", {}).get("host"):
            raise Refused("Host capabilities are closed.")
        return super()._place(package, source, digest)

    def _install_wheel(self, wheel, install):
        environment = self._layout.environment(install)
        if install.manifest["runtime"]["kind"] == "none":
            shutil.unpack_archive(wheel, environment.root / "lib/python3/site-packages", "zip")
            return
        PrivateEnvironment.create(environment.root)
        shutil.copy(wheel, environment.root)
        self._pip.install(wheel, environment.site_packages)
