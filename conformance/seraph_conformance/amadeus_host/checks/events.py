"""Events for observers."""

import json

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import (
    READ_HISTORY,
    READ_WORK,
    observer,
    turn_event,
    work_event,
)
from seraph_conformance.amadeus_host.probe.probe import Probe
from seraph_conformance.amadeus_host.probe.run import ProbeRun, RawMessage, assert_shape
from seraph_conformance.amadeus_protocol.constants import TURN_TOPIC, WORK_TOPIC
from seraph_conformance.core import Group

events = Group("events", needs=[needs.OBSERVERS, needs.GRANTS])

BOTH = [READ_WORK, READ_HISTORY]


def _observer_of_all(host: HostDriver, name: str = "a") -> Probe:
    return host.probe(observer(WORK_TOPIC, TURN_TOPIC), name=name, requests=BOTH)


def _delivered(run: ProbeRun, topic: str) -> list[RawMessage]:
    return [params for params in run.params("events.deliver") if params.get("topic") == topic]


def _titles(run: ProbeRun) -> list[str]:
    return [params.get("event", {}).get("title") for params in _delivered(run, WORK_TOPIC)]


@events.must(
    "HOST-58",
    "Events are sent only after `ready`, only on declared and granted topics, and in the contract's shapes.",
    basis="observer §2, §3",
)
def test_events_need_topic_and_grant(host: HostDriver) -> None:
    everything, refused = _observer_of_all(host, "a"), _observer_of_all(host, "b")
    undeclared = host.probe(observer(WORK_TOPIC), name="c", requests=BOTH)
    host.set_up(refused, [READ_WORK])
    run, undeclared_run = host.activate_all(everything, undeclared)
    refused_run = host.serving(refused)
    host.call(host.adapter.emit, TURN_TOPIC, turn_event())
    host.call(host.adapter.emit, WORK_TOPIC, work_event())
    run.expect("events.deliver", 2)
    for delivery in run.received("events.deliver"):
        assert "id" not in delivery, "events.deliver is sent as a request; it is a notification."
        assert_shape(delivery)
    for other in (refused_run, undeclared_run):
        other.expect("events.deliver")
    host.assert_never(lambda: _delivered(undeclared_run, TURN_TOPIC), "An event was sent on an undeclared topic.")
    assert not _delivered(refused_run, TURN_TOPIC), "An event was sent on a topic whose grant was refused."


@events.also("HOST-58")
def test_no_event_before_ready(host: HostDriver) -> None:
    probe = _observer_of_all(host)
    run = host.launch_without_ready(probe)
    run.report_health(probe.registrations[0])
    run.catch_up()
    host.call(host.adapter.emit, WORK_TOPIC, work_event())
    host.assert_never(lambda: run.received("events.deliver"), "An event was sent before ready.")
    run.notify("ready")
    run.report_health(probe.registrations[0])
    host.serving(probe)
    host.call(host.adapter.emit, WORK_TOPIC, work_event(state="completed"))
    run.expect("events.deliver")


@events.must(
    "HOST-59",
    "`seq` rises by one on each topic. No event is sent twice, or again after a restart.",
    basis="observer §4",
)
def test_events_are_sent_once_in_order(host: HostDriver) -> None:
    host.shorten(restart_delays=(0.05, 0.05, 0.05))
    probe = _observer_of_all(host)
    run = host.activate(probe)
    titles = ["One", "Two", "Three"]
    for number, title in enumerate(titles):
        host.call(host.adapter.emit, WORK_TOPIC, work_event(title=title, work_item_ref=f"host-work-{number}"))
        host.call(host.adapter.emit, TURN_TOPIC, turn_event(turn_id=f"host-turn-{number}"))
    run.expect("events.deliver", 2 * len(titles))
    assert _titles(run) == titles, f"Expected the events {titles}, once each, but got {_titles(run)}."
    for topic in (WORK_TOPIC, TURN_TOPIC):
        numbers = [params.get("seq", 0) for params in _delivered(run, topic)]
        assert numbers == list(range(numbers[0], numbers[0] + 3)), f"seq runs {numbers} on {topic}."
    run.exit(3)
    again = host.serving(probe, 2, after=sum(host.limits.restart_delays[:1]))
    host.call(host.adapter.emit, WORK_TOPIC, work_event(title="Four"))
    host.expect(lambda: "Four" in _titles(again), "an event to reach the restarted Runner")
    assert len(again.received("events.deliver")) == 1, "Events were sent again after a restart."


@events.must(
    "HOST-60",
    "When a Runner's queue overflows, the oldest events go, and `dropped` counts them.",
    basis="observer §4",
)
def test_overflow_drops_the_oldest(host: HostDriver) -> None:
    host.shorten(event_queue=8)
    size = host.within_draft("event_queue")
    run = host.activate(_observer_of_all(host))
    run.set_reading(False)
    run.catch_up()
    # Pipes and stream buffers hold some events before the queue gets any: send about a megabyte more than it holds.
    total = int(size) + 250
    for number in range(total):
        event = turn_event(turn_id=f"host-turn-{number}", user_text=str(number), assistant_text="Blah. " * 650)
        host.call(host.adapter.emit, TURN_TOPIC, event)
    run.set_reading(True)

    def numbers() -> list[int]:
        return [int(params["event"]["user_text"]) for params in _delivered(run, TURN_TOPIC)]

    host.expect(lambda: total - 1 in numbers(), "the newest event, which an overflow must not drop")
    assert len(numbers()) < total, (
        f"All {total} events were kept for a Runner that was not reading; the limit is {size}."
    )
    previous = -1
    for number, params in zip(numbers(), _delivered(run, TURN_TOPIC), strict=True):
        lost, dropped = number - previous - 1, params.get("dropped", 0)
        assert dropped == lost, f"{lost} events were lost before event {number}, but dropped is {dropped}."
        previous = number


@events.must(
    "HOST-61",
    "An opaque ref is stable for one package, differs between packages, and is not the Host's own id.",
    basis="core §6.2, §9.5",
)
def test_refs_are_opaque(host: HostDriver) -> None:
    probes = [_observer_of_all(host, name) for name in "ab"]
    runs = host.activate_all(*probes)

    def refs_seen(runs: list[ProbeRun], item: str) -> list[dict[str, str]]:
        counts = [len(run.received("events.deliver")) for run in runs]
        host.call(host.adapter.emit, WORK_TOPIC, work_event(work_item_ref=f"host-work-{item}"))
        host.call(host.adapter.emit, TURN_TOPIC, turn_event(session_ref=f"host-session-{item}"))
        seen = []
        for run, count in zip(runs, counts, strict=True):
            pair = [run.expect("events.deliver", count + n).get("params", {}).get("event", {}) for n in (1, 2)]
            assert "host-" not in json.dumps(pair), f"An event holds one of the Host's own ids: {pair}"
            seen.append({key: value for event in pair for key, value in event.items() if key.endswith("_ref")})
        return seen

    first, others = refs_seen(runs, "1")
    assert not set(first.values()) & set(others.values()), "Two packages get the same ref, so they can compare notes."
    assert not set(first.values()) & set(refs_seen(runs, "2")[0].values()), "Two different things have the same ref."
    assert refs_seen(runs, "1")[0] == first, "The same thing has another ref in the next event."
    host.restart()
    runs = [host.serving(probe, 2) for probe in probes]
    assert refs_seen(runs, "1")[0] == first, "The same thing has another ref after a restart of the Host."
