"""Lets a check's result stand only if every feature that it used is known to work.

A host with no update route answers 404, which a check for a refused update would take for a pass, and every check
for an update that works would count as one more failure. So once a check has ended, each feature that it used is
tried, unless this run has seen it work. If the trial fails, the feature's own requirement fails and the others are
skipped. Trials come after the check, so that they disturb nothing that it looks at.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass

import pytest

from seraph_conformance.core import skip
from seraph_conformance.seraph_host.api.routes import route_name
from seraph_conformance.seraph_host.checks.features.catalog import FEATURES
from seraph_conformance.seraph_host.checks.features.feature import Feature, TrialSetup, relied_on_by
from seraph_conformance.seraph_host.client import HostClient
from seraph_conformance.seraph_host.connection import ConnectionLost
from seraph_conformance.seraph_host.sample_packages import PackageBuilder


@dataclass(frozen=True)
class BrokenFeature:
    feature: Feature
    message: str

    def __str__(self) -> str:
        return f"needs {self.feature.name}, which does not work on this host (see {self.feature.requirement})"


class FeatureTracker:
    """What one run has learnt of a host's features. Each is tried at most once."""

    def __init__(self, client: Callable[[], AbstractContextManager[HostClient]], packages: PackageBuilder) -> None:
        self._client = client
        self._packages = packages
        self._known: dict[Feature, BrokenFeature | None] = {}

    @contextmanager
    def judging(self, requirement: str, check: object, host: HostClient) -> Iterator[None]:
        """Surround the check of a requirement, which talks to `host`."""
        relied_on = relied_on_by(check)
        own = [each for each in (*FEATURES, *relied_on) if each.requirement == requirement]
        others = [each for each in relied_on if each not in own]
        if self._broken_among(others):
            self._settle(requirement, own, others, host)
        try:
            yield
        except AssertionError:
            self._settle(requirement, own, [], host, has_failed=True)
            raise
        except pytest.skip.Exception:
            self._settle(requirement, own, [], host)
            raise
        for feature in own:
            self._known.setdefault(feature, None)
        self._settle(requirement, own, [], host)

    def _settle(
        self, requirement: str, own: list[Feature], others: list[Feature], host: HostClient, has_failed: bool = False
    ) -> None:
        """Fail the check if its own feature is broken, and else skip it if another that it uses is."""
        features = [*own, *others, *features_used_by(host)]
        if not self._known.keys() >= set(features):
            # What the check has left on the host, such as a config that breaks the list, could spoil a trial.
            with host.unrecorded(), suppress(ConnectionLost):
                host.clean_up()
        broken = self._broken_among(features)
        if blamed := [each for each in broken if each.feature.requirement == requirement]:
            # The check's own message says more, unless it may have stumbled over another feature first.
            if not has_failed or blamed != broken:
                raise AssertionError(blamed[0].message)
        elif broken:
            skip(str(broken[0]))

    def _broken_among(self, features: list[Feature]) -> list[BrokenFeature]:
        if untried := [each for each in features if each not in self._known]:
            with self._client() as host:
                setup = TrialSetup(host, self._packages)
                for feature in untried:
                    self._try(feature, setup)
        return [broken for feature in features if (broken := self._known[feature])]

    def _try(self, feature: Feature, setup: TrialSetup) -> BrokenFeature | None:
        """What keeps a feature from working: itself, or one that it needs."""
        if feature not in self._known:
            broken = next(filter(None, (self._try(need, setup) for need in feature.needs)), None)
            if broken is None:
                try:
                    feature.trial(setup.host, setup)
                except AssertionError as error:
                    broken = BrokenFeature(feature, str(error))
            self._known[feature] = broken
        return self._known[feature]


def features_used_by(host: HostClient) -> list[Feature]:
    routes = {route_name(request) for request in host.required_requests()}
    return [feature for feature in FEATURES if routes.intersection(feature.routes)]
