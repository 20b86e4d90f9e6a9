"""Context sources, and the user's control of their memories."""

import json
import os
from collections.abc import Callable

from seraph_conformance.amadeus_host import needs
from seraph_conformance.amadeus_host.adapter import Turn
from seraph_conformance.amadeus_host.driver import HostDriver
from seraph_conformance.amadeus_host.fixtures import started_host  # noqa: F401
from seraph_conformance.amadeus_host.probe.contributions import MOMENT, context_source
from seraph_conformance.amadeus_host.probe.run import ProbeRun, RawMessage, assert_shape
from seraph_conformance.amadeus_protocol.constants import MAX_PAGE, USER_TEXT_GRANT
from seraph_conformance.core import Group

context = Group("context", needs=[needs.CONTEXT])

DEADLINE = 0.5
"""The longest that a manifest may ask for."""
ATTEMPTS = 5


def _turn_when(host: HostDriver, is_timely: Callable[[Turn], bool]) -> Turn:
    """A busy machine can miss so short a deadline by itself, so a slow turn is tried again."""
    for _ in range(ATTEMPTS):
        turn = host.call(host.adapter.run_turn, "session-1", "What is the time?")
        if is_timely(turn):
            break
    return turn


def _answering(*texts: str) -> Callable[[ProbeRun, RawMessage], None]:
    items = [{"text": text, "ref": f"item-{number}"} for number, text in enumerate(texts)]
    return lambda run, request: run.reply(request, items=items)


@context.must(
    "HOST-54",
    "`user_text` is sent only with its grant, and the budget and deadline stay within the manifest's.",
    basis="context §3",
)
def test_query_keeps_to_the_manifest(host: HostDriver) -> None:
    run = host.activate(host.probe(context_source(max_tokens=37, deadline_ms=400)))
    _turn_when(host, lambda turn: not turn.late)
    query = run.expect("context.query")
    assert_shape(query)
    params = query["params"]
    assert "What is the time?" not in json.dumps(params), "The user's text went to a package without its grant."
    assert params["budget_tokens"] <= 37, f"budget_tokens is {params['budget_tokens']}; the manifest allows 37."
    assert params["deadline_ms"] <= 400, f"deadline_ms is {params['deadline_ms']}; the manifest allows 400."


@context.also("HOST-54")
def test_user_text_follows_the_grant(host: HostDriver) -> None:
    needs.require(host.claims, needs.GRANTS)
    granted, refused = (host.probe(context_source(), name=name, requests=[USER_TEXT_GRANT]) for name in "ab")
    host.set_up(granted)
    refused_run, granted_run = host.activate(refused, []), host.serving(granted)
    _turn_when(host, lambda turn: not turn.late)
    texts = [run.expect("context.query").get("params", {}).get("user_text") for run in (granted_run, refused_run)]
    assert texts[0] == "What is the time?", f"With the grant, user_text is {texts[0]!r}."
    assert texts[1] is None, "The user's text went to a package that was refused the grant."


@context.must(
    "HOST-55",
    "Sources are asked at the same time. A late answer is dropped and recorded, and does not hold up the turn.",
    basis="context §4",
)
def test_late_sources(host: HostDriver) -> None:
    prompt, *slow = (host.probe(context_source(), name=name) for name in "abcd")
    prompt.handlers["context.query"] = _answering("In time.")
    too_late = _answering("Too late.")
    for probe in slow:
        probe.hold("context.query")
        probe.handlers["$/cancel"] = lambda run, cancel: too_late(run, cancel.get("params", {}))
    _, *slow_runs = host.activate_all(prompt, *slow)

    def spread() -> float:
        asked = [moment for run in slow_runs for moment in run.times("context.query")[-1:]]
        return max(asked) - min(asked) if len(asked) == len(slow) else float("inf")

    turn = _turn_when(host, lambda turn: bool(turn.items) and spread() < DEADLINE)
    assert spread() < DEADLINE, "The sources were not all asked at the same time."
    unrecorded = [probe.qualified("facts") for probe in slow if probe.qualified("facts") not in turn.late]
    assert not unrecorded, f"{unrecorded[0]} did not answer in time, but is not recorded as late."
    for probe, run in zip(slow, slow_runs, strict=True):
        probe.reset_handlers()
        for query in run.received("context.query"):
            if not run.is_cancelled(query):
                too_late(run, query)
        run.catch_up()
    for each in (turn, _turn_when(host, lambda turn: bool(turn.items))):
        texts = [item.text for item in each.items]
        assert texts == ["In time."], f"Expected only the timely source's item in the turn, but it has {texts}."


@context.must(
    "HOST-56",
    "Over budget, whole items are dropped from the end. The rest keep their order and text, and carry their origin.",
    basis="context §4",
)
def test_budget(host: HostDriver) -> None:
    probe = host.probe(context_source(max_tokens=100))
    # However tokens are counted, the first two items fit and the third does not.
    fitting = ["Zebras come first.", "Ants  come second."]
    too_long = " ".join(f"w{number}" for number in range(400))
    probe.handlers["context.query"] = _answering(*fitting, too_long, "Last.")
    host.activate(probe)
    items = _turn_when(host, lambda turn: not turn.late).items
    texts = [item.text for item in items]
    assert texts == fitting, f"Expected the items {fitting}, but the turn has {[text[:40] for text in texts]}."
    origin = f"extension:{probe.id}@{probe.package.version}"
    assert {item.origin for item in items} == {origin}, f"Expected the origin {origin}, but got {items[0].origin!r}."


def _list_memories(run: ProbeRun, request: RawMessage) -> None:
    params = request.get("params", {})
    first = int(params.get("cursor") or 0)
    numbers = range(first, min(first + params.get("limit", MAX_PAGE), 250))
    items = [{"ref": f"memory-{number}", "text": "A memory.", "created_at": MOMENT} for number in numbers]
    run.reply(request, items=items, **({"next_cursor": str(numbers.stop)} if numbers.stop < 250 else {}))


@context.must(
    "HOST-57",
    "Memories are listed and forgotten at most 100 at a time. "
    "An export outside the data directory, or reached through a link, is refused.",
    basis="context §5",
    needs=[needs.MEMORY],
)
def test_memory_batches(host: HostDriver) -> None:
    probe = host.probe(context_source(category="memory"))
    probe.handlers["memory.list"] = _list_memories
    probe.handlers["memory.forget"] = lambda run, request: run.reply(
        request, forgotten=request.get("params", {}).get("refs", []), missing=[]
    )
    run = host.activate(probe)
    source = probe.qualified("facts")
    refs = [f"memory-{number}" for number in range(250)]
    listed = host.call(host.adapter.list_memories, source, len(refs) + 50)
    host.call(host.adapter.forget_memories, source, refs)
    for method in ("memory.list", "memory.forget"):
        run.expect(method)
        for request in run.received(method):
            assert_shape(request)
    assert list(listed) == refs, f"The source has {len(refs)} memories, but the Host lists {len(listed)}."
    forgotten = {ref for params in run.params("memory.forget") for ref in params["refs"]}
    assert forgotten == set(refs), f"The user forgot {len(refs)} memories, but the source was told of {len(forgotten)}."


@context.also("HOST-57")
def test_export_stays_in_the_data_directory(host: HostDriver) -> None:
    probe = host.probe(context_source(category="memory"))
    data = host.activate(probe).path("data")
    outside = host.scratch / "outside.json"
    for file in (data / "export.json", outside):
        file.write_text("[]")

    def refusal_of(path: object) -> str | None:
        probe.handlers["memory.export"] = lambda run, request: run.reply(request, path=str(path))
        return host.refusal(host.adapter.export_memories, probe.qualified("facts"))

    # The contract does not say whether the path is absolute, so one way is enough.
    assert None in (refusal_of(data / "export.json"), refusal_of("export.json")), "A sound export was refused."
    paths = {"outside the data directory": outside, "that climbs out by `..`": data / os.path.relpath(outside, data)}
    if os.name == "posix":  # Windows lets few users make links.
        (data / "link.json").symlink_to(outside)
        (data / "linked").symlink_to(data, target_is_directory=True)
        paths |= {"that is a link": data / "link.json", "through a linked folder": data / "linked" / "export.json"}
    for defect, path in paths.items():
        for spelling in (str(path), str(path).removeprefix(f"{data}{os.sep}")):
            assert refusal_of(spelling) is not None, f"The Host accepted an export {defect}: {spelling}"
