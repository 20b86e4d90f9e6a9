"""Hosts that install, record or remove packages wrongly, or mishandle those without a Runner."""

import shutil
import subprocess
from dataclasses import replace

from seraph_conformance.amadeus_host import Refused
from seraph_conformance.amadeus_host.reference import plan
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter
from seraph_conformance.amadeus_host.reference.host import Host
from seraph_conformance.amadeus_host.reference.installer import Installer
from seraph_conformance.amadeus_host.reference.record import RecordStore
from seraph_conformance.amadeus_host.reference.workspace import PackageLog
from seraph_conformance.amadeus_host.waiting import wait_until
from seraph_validator.dialects.amadeus.model import manifest as manifest_reading
from seraph_validator.dialects.amadeus.model import templates
from tests.conformance.amadeus_host.faults.common import LONG, fault
from tests.conformance.faults import Patch, after, before, returns, skips, takes


def refusing(condition):
    def check(install):
        if condition(install):
            raise Refused("Not here.")
        return install

    return returns(Installer, "unpack", check)


def overlooking(*codes):
    def without(report):
        kept = tuple(f for f in report.findings if not str(f.upstream_code).startswith(codes))
        return replace(report, findings=kept, ok=all(f.severity != "error" for f in kept))

    return takes(Installer, "_validate", without)


def import_the_package(self, wheel, install):
    subprocess.run([self._layout.environment(install).python, "-I", "-c", f"import {install.root}"], check=True)


def keep_a_copy(self, wheel, install):
    shutil.unpack_archive(wheel, self._layout.workspace / "staging", "zip")


def wait_for_stderr(adapter, package_id):
    wait_until(lambda: "Connecting" in adapter.host.logs(package_id), LONG)


def forget_settings(self, workspace):
    for entry in self.record.packages.values():
        self.put(entry.model_copy(update={"config": {}}))


def starts_afresh_when_damaged(original, self, workspace):
    try:
        original(self, workspace)
    except Refused:
        (workspace / "record.json").write_text('{"format": 1, "ref_key": "", "packages": {}}')
        original(self, workspace)


def blocks_in_silence(original, self, workspace, limits):
    try:
        return original(self, workspace, limits)
    except Refused:
        raise Refused("") from None


def delete_similar_data(self, package_id, keep_data):
    for folder in self._layout.data(package_id).parent.glob(f"{package_id}*"):
        shutil.rmtree(folder)


def expands_twice(original, text, **values):
    return original(original(text, **values), **values)


def keeps_showing_a_lost_theme(original, self):
    return replace(original(self), applied=self._store.record.theme)


NO_VALIDATION = skips(Installer, "_validate")

FAULTS = [
    fault(
        1,
        "allows-unknown-fields",
        "an unknown field",
        NO_VALIDATION,
        skips(manifest_reading, "manifest_schema_errors", []),
    ),
    fault(1, "checks-only-the-schema", "(S1)", overlooking("S")),
    fault(1, "ignores-files", "(P5)", overlooking("P5")),
    fault(2, "knows-only-v0", "Not here", refusing(lambda install: "icon" in install.manifest)),
    fault(3, "imports-on-install", "ran a Python file", after(Installer, "_install_wheel", import_the_package)),
    fault(4, "ignores-the-digest", "SHA-256", takes(Installer, "unpack", lambda sha256: None)),
    fault(5, "ignores-engines", "Expected the state incompatible", skips(plan, "incompatibility"), test="platform"),
    fault(6, "unpacks-anything", "an absolute name", NO_VALIDATION),
    fault(7, "takes-any-wheel", "manifest at its root", NO_VALIDATION),
    fault(8, "takes-only-wheels", "Not here", refusing(lambda install: install.root is None)),
    fault(9, "leaves-a-download", "left the package's files", before(Installer, "_install_wheel", keep_a_copy)),
    fault(
        42,
        "redacts-nothing",
        "error and in the status and in the log",
        skips(PackageLog, "conceal"),
        before(ReferenceAdapter, "logs", wait_for_stderr),
    ),
    fault(43, "keeps-no-log", "stderr to reach the log", skips(PackageLog, "write")),
    fault(43, "keeps-one-line", "only the latest", before(PackageLog, "write", lambda self, text: self.delete())),
    fault(44, "forgets-settings", "`config` changed", after(RecordStore, "__init__", forget_settings)),
    fault(45, "starts-afresh", "read as empty", Patch(RecordStore, "__init__", starts_afresh_when_damaged)),
    fault(45, "says-nothing", "does not report", Patch(ReferenceAdapter, "start", blocks_in_silence)),
    fault(46, "deletes-by-prefix", "another's data", after(Host, "uninstall", delete_similar_data), test="delete-data"),
    fault(46, "keeps-secrets", "secret to be deleted", skips(RecordStore, "keep_secrets_of")),
    fault(46, "always-deletes-data", "chose to keep", takes(Host, "uninstall", lambda keep_data: False)),
    fault(62, "expands-twice", "secret is in an argument", Patch(templates, "expand", expands_twice)),
    fault(63, "applies-any-theme", "unfit theme", NO_VALIDATION),
    fault(
        63,
        "keeps-a-lost-theme",
        "still applied",
        Patch(Host, "current_theme", keeps_showing_a_lost_theme),
        test="lost_theme",
    ),
]
