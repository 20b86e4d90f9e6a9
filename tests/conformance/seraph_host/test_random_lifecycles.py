"""The state machine finds a fault that takes a sequence, and shrinks it."""

from seraph_conformance.seraph_host.checks import random_lifecycles
from tests.conformance.seraph_host.hosts import live_host


def test_a_fault_is_shrunk_to_its_shortest_sequence(run_conformance, tmp_path, monkeypatch):
    monkeypatch.setattr(random_lifecycles, "SEARCH_SECONDS", 600)
    monkeypatch.setattr(random_lifecycles, "SHRINK_SECONDS", 600)

    def lose_config_when_disabled(answer):
        for extension in answer.body.get("extensions", ()) if answer.path == "/api/extensions" else ():
            if extension["enabled"] is False and extension["location"] == "workspace":
                extension["config"] = {}

    with live_host(tmp_path, lose_config_when_disabled) as host:
        before = host.listings()
        run = run_conformance(host.option, "--conformance-strict", "-k", "MODEL")
        assert host.listings() == before
    assert run.outcome("MODEL-01") == "failed"
    (check,) = run.requirements["MODEL-01"]["checks"]
    steps = [line.split()[1] for line in check["detail"].splitlines()[2:]]
    assert steps in (["install", "disable", "configure"], ["install", "configure", "disable"])
    assert sum("/install" in exchange["title"] for exchange in check["exchanges"]) <= 2
    assert not any(exchange["title"].startswith("DELETE") for exchange in check["exchanges"])


def test_a_slow_host_gets_a_bounded_search(run_conformance, tmp_path, monkeypatch):
    monkeypatch.setattr(random_lifecycles, "SEARCH_SECONDS", 0)
    paths = []
    with live_host(tmp_path, lambda answer: paths.append(answer.path)) as host:
        assert run_conformance(host.option, "-k", "MODEL").outcome("MODEL-01") == "passed"
        assert paths.count("/api/skills") == 1 + random_lifecycles.STEPS  # The first is the trial of that route.
        assert [each.id for each in host.operator.extensions() if each.location == "workspace"] == []
