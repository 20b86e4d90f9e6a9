"""A feature is something that many checks use, with a short trial that shows it working."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from seraph_conformance.seraph_host.checks.common import installed
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.sample_packages import PackageBuilder, SamplePackage

Test = TypeVar("Test", bound=Callable[..., object])

_ATTRIBUTE = "_features"


@dataclass
class TrialSetup:
    """What trials that run together share. Each package is installed when it is first asked for."""

    host: HostClient
    packages: PackageBuilder

    @cached_property
    def package(self) -> SamplePackage:
        return installed(self.host, self.packages.low_risk(version="1.2.3"))

    @cached_property
    def connector_pack(self) -> SamplePackage:
        package = self.packages.empty(kind="connector-pack")
        package.add_managed_connector()
        return installed(self.host, package)


Trial = Callable[[HostClient, TrialSetup], None]


@dataclass(frozen=True, eq=False)
class Feature:
    name: str
    requirement: str
    """The one that fails if the trial does. Its check covers the trial, so no trial is run once it has passed."""
    trial: Trial
    routes: tuple[str, ...]
    """A check that calls one of these routes uses the feature."""
    needs: tuple["Feature", ...]
    """What the trial uses."""


def feature(name: str, requirement: str, *routes: str, needs: tuple[Feature, ...] = ()) -> Callable[[Trial], Feature]:
    """Make a feature of its trial."""
    return lambda trial: Feature(name, requirement, trial, routes, needs)


def relies_on(*features: Feature) -> Callable[[Test], Test]:
    """Name what a check uses that its routes do not show, such as the approval gate."""

    def mark(test: Test) -> Test:
        setattr(test, _ATTRIBUTE, features)
        return test

    return mark


def relied_on_by(test: object) -> tuple[Feature, ...]:
    return getattr(test, _ATTRIBUTE, ())
