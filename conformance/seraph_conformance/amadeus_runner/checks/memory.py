"""Listing, forgetting and exporting memories."""

from collections import Counter

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import (
    call_memory,
    items_of,
    list_memories,
    plant_memories,
    query_items,
    require_restarts,
    restart,
)
from seraph_conformance.amadeus_runner.harness.memories import (
    export_error,
    export_path,
    first_listing,
    forget_some,
    forgetful_source,
    listed_memories,
    memory_source,
    own_source,
    traces_of,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.core import Group, skip

memory = Group("memory")

CONTRACT = "Context §5"


@memory.must("MEM-01", "A source of category `memory` implements list, forget and export.", basis=CONTRACT)
def test_methods_exist(runner_pool: RunnerPool) -> None:
    session = memory_source(runner_pool)
    requests = {"memory.list": {"limit": 1}, "memory.forget": {"refs": ["no-such-memory"]}, "memory.export": {}}
    answers = {name: session.call(name, params) for name, params in requests.items()}
    absent = [name for name, answer in answers.items() if answer.code == ErrorCode.METHOD_NOT_FOUND]
    assert not absent, f"A memory source must implement {' and '.join(absent)}, but the Runner answers -32601."
    if not all(answer.ok and answer.result for answer in answers.values()):
        skip("one of the three is not served: see MEM-02, MEM-04 and MEM-08")


@memory.must("MEM-02", "A page has at most `limit` items, each with `ref`, `text` and `created_at`.", basis=CONTRACT)
@wire_rule
def test_listed_items(runner_pool: RunnerPool) -> None:
    first_listing(runner_pool)
    listed_memories(runner_pool, memory_source(runner_pool))
    exercise_runner(runner_pool)


@memory.should("MEM-03", "Following `next_cursor` comes to an end, and gives each memory once.", basis=CONTRACT)
def test_paging(runner_pool: RunnerPool) -> None:
    session = memory_source(runner_pool)
    before = {item["ref"] for item in listed_memories(runner_pool, session)}
    for limit in sorted(
        {min(size, constants.MAX_PAGE) for size in (len(before) // 50 + 1, len(before) // 3 + 1, len(before))}
    ):
        listing = list_memories(session, limit)
        assert listing.ended, f"With a limit of {limit}, `next_cursor` never ends."
        repeated = [ref for ref, times in Counter(listing.refs).items() if times > 1]
        assert not repeated, f"With a limit of {limit}, the memory {repeated[0]!r} is listed more than once."
        missed = (before & set(list_memories(session).refs)) - set(listing.refs)
        assert not missed, f"With a limit of {limit}, the memory {min(missed)!r} is on no page."


@memory.must("MEM-04", "Forget takes up to 100 refs, and sorts them into `forgotten` and `missing`.", basis=CONTRACT)
@wire_rule
def test_forget_result(runner_pool: RunnerPool) -> None:
    unknown = [f"no-such-memory-{number}" for number in range(constants.MAX_PAGE)]
    _assert_sorted(memory_source(runner_pool), [], unknown)
    session, items = own_source(runner_pool)
    known = [item["ref"] for item in items[:2]]
    # These match a memory only if a ref is taken for a pattern, a prefix or a piece of SQL.
    lookalikes = {"%", "*", "o'clock", items[-1]["ref"][:-1]} - {"", *(item["ref"] for item in items)}
    _assert_sorted(session, known, [*sorted(lookalikes), *unknown][: constants.MAX_PAGE - len(known)])
    exercise_runner(runner_pool)


def _assert_sorted(session: RunnerSession, known: list[str], unknown: list[str]) -> None:
    result = call_memory(session, "memory.forget", {"refs": unknown + known})
    for name, expected, what in (("forgotten", known, "that exist"), ("missing", unknown, "that do not exist")):
        got = result.get(name)
        right = isinstance(got, list) and sorted(map(str, got)) == sorted(expected)
        assert right, f"Expected `{name}` to hold exactly the {len(expected)} refs {what}, but it does not."


@memory.must("MEM-05", "A forgotten memory is in no later query, list or export.", basis=CONTRACT)
def test_forgotten_is_gone(runner_pool: RunnerPool) -> None:
    session, items = forgetful_source(runner_pool)
    traces_of(session, [items[0], items[-1]], [])  # fills whatever the source caches
    traces = traces_of(session, *forget_some(session, items))
    assert not traces, f"{traces[0]}."


@memory.must("MEM-06", "A forgotten memory stays gone after a restart on the same data.", basis=CONTRACT)
def test_forgotten_stays_gone(runner_pool: RunnerPool) -> None:
    memory_source(runner_pool)
    require_restarts(runner_pool)
    session, items = forgetful_source(runner_pool)
    for how in ("a shutdown", "a crash"):
        gone, kept = forget_some(session, items)
        if traces_of(session, gone, kept):
            skip("a forgotten memory is not gone even before a restart: see MEM-05")
        if how == "a crash":
            session.connection.close()
        session = restart(runner_pool, session)
        traces = traces_of(session, gone, kept)
        assert not traces, f"After {how} and a restart, {traces[0]}."
        items = list_memories(session).items
        if kept and not items:
            skip(f"after {how} the other memories are gone too: see MEM-09")
        if not items:
            skip("no memory was left to show that the source keeps any: it needs more of them")


@memory.must("MEM-07", "A query in flight does not return a memory after forgetting it has succeeded.", basis=CONTRACT)
def test_query_in_flight(runner_pool: RunnerPool) -> None:
    session, items = forgetful_source(runner_pool)
    if items[0]["ref"] not in [each["ref"] for each in query_items(session, items[0]["text"])]:
        skip("no query returns a listed memory by its ref")
    for item, head_start in zip(items, (0, 0.002, 0.01, 0.03), strict=False):
        query = session.request("context.query", samples.query(runner_pool.manifest, session.grants, item["text"]))
        session.await_answer(query, head_start)
        forget = session.request("memory.forget", {"refs": [item["ref"]]})
        forgotten, answer = session.wait(forget), session.wait(query)
        overtaken = forgotten.ok and (forget.answered_at or 0) < (query.answered_at or 0)
        stale = overtaken and any(each["ref"] == item["ref"] for each in items_of(answer.result))
        assert not stale, f"A query returned the memory {item['ref']!r} after memory.forget had answered for it."


@memory.must(
    "MEM-08", "Export gives the path of a JSON file inside the data folder, reached through no link.", basis=CONTRACT
)
def test_export(runner_pool: RunnerPool) -> None:
    session = memory_source(runner_pool)
    plant_memories(runner_pool, session)
    for which in ("The exported path", "The path of a second export"):
        path = export_path(session)
        assert path is not None, "The result of memory.export has no `path`."
        error = export_error(path, session.folders.data)
        assert not error, f"{which} {error}: {path}"
