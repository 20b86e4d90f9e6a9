"""Listing, forgetting and exporting memories."""

import json
import os
from collections import Counter
from pathlib import Path

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.amadeus_protocol.constants import ErrorCode
from seraph_conformance.amadeus_protocol.wire import as_array
from seraph_conformance.amadeus_runner.checks import wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import (
    Item,
    call_memory,
    items_of,
    list_memories,
    plant_memories,
    query_items,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool
from seraph_conformance.amadeus_runner.harness.providers import require_working
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import Group, skip

memory = Group("memory")

CONTRACT = "Context §5"
_MOST_EXPORT_BYTES = 256 * 1024 * 1024


def _source(pool: RunnerPool) -> RunnerSession:
    if not pool.manifest.has_memory:
        skip("the manifest declares no context source of category `memory`")
    require_working(pool, constants.CONTEXT_CONTRACT)
    return pool.serving()


def _memories(pool: RunnerPool, session: RunnerSession) -> list[Item]:
    plant_memories(pool, session)
    return list_memories(session).items or skip(
        f"the source lists no memory and learned none from events; {PREFIX}-data can give it some"
    )


def _own_source(pool: RunnerPool) -> tuple[RunnerSession, list[Item]]:
    """A source with data of its own, for a test that forgets. Memories that a query finds come first."""
    _memories(pool, _source(pool))
    session = pool.started()
    items = list({item["ref"]: item for item in _memories(pool, session)}.values())
    found = {each["ref"] for item in items[:2] + items[-2:] for each in query_items(session, item["text"])}
    return session, sorted(items, key=lambda item: item["ref"] not in found)


def _forget_some(session: RunnerSession, items: list[Item]) -> tuple[list[Item], list[Item]]:
    """Forget from both ends, where built-in and learned memories lie. Returns those forgotten, and the rest."""
    alone, together = items[:1], items[2:][-2:]
    for batch in filter(None, (alone, together)):
        refs = [item["ref"] for item in batch]
        forgotten = as_array(call_memory(session, "memory.forget", {"refs": refs}).get("forgotten"))
        if any(ref not in forgotten for ref in refs):
            skip("memory.forget did not report a listed memory as forgotten: see MEM-04")
    gone = alone + together
    return gone, [item for item in items if item not in gone]


def _export_path(session: RunnerSession) -> Path | None:
    path = call_memory(session, "memory.export", {}).get("path")
    return session.folders.data / path if isinstance(path, str) and "\0" not in path else None


def _export_error(path: Path, data: Path) -> str | None:
    if not Path(os.path.normpath(path)).is_relative_to(data):
        return "is outside the data folder"
    if Path(os.path.realpath(path)) != Path(os.path.normpath(path)):
        return "goes through a link"
    if not os.path.isfile(path):
        return "is not a file"
    try:
        _read_export(path)
    except (OSError, ValueError, RecursionError):
        return "does not hold JSON"
    return None


def _read_export(path: Path) -> object:
    with path.open("rb") as file:
        return json.loads(file.read(_MOST_EXPORT_BYTES))


def _exported_text(session: RunnerSession) -> str:
    path = _export_path(session) if session.call("memory.export", {}).ok else None
    return json.dumps(_read_export(path)) if path and not _export_error(path, session.folders.data) else ""


def _traces(session: RunnerSession, gone: list[Item], kept: list[Item]) -> list[str]:
    """Where these memories show. A text counts by itself only if no other memory has it too."""
    listed, exported, traces = list_memories(session).items, _exported_text(session), []
    for item in gone:
        text = item["text"]
        is_unique = bool(text.strip()) and not any(text in other["text"] for other in kept)
        recalled = query_items(session, text) + query_items(session, samples.FACTS[0])
        for place, found in (("memory.list", listed), ("context.query", recalled)):
            if any(each["text"] == text and (is_unique or each["ref"] == item["ref"]) for each in found):
                traces.append(f"{place} still gives the forgotten memory {item['ref']!r}")
        if is_unique and json.dumps(text)[1:-1] in exported:
            traces.append(f"memory.export still gives the forgotten memory {item['ref']!r}")
    return traces


@memory.must("MEM-01", "A source of category `memory` implements list, forget and export.", basis=CONTRACT)
def test_methods_exist(runner_pool: RunnerPool) -> None:
    session = _source(runner_pool)
    requests = {"memory.list": {"limit": 1}, "memory.forget": {"refs": ["no-such-memory"]}, "memory.export": {}}
    absent = [
        name for name, params in requests.items() if session.call(name, params).code == ErrorCode.METHOD_NOT_FOUND
    ]
    assert not absent, f"A memory source must implement {' and '.join(absent)}, but the Runner answers -32601."


@memory.must("MEM-02", "A page has at most `limit` items, each with `ref`, `text` and `created_at`.", basis=CONTRACT)
@wire_rule
def test_listed_items(runner_pool: RunnerPool) -> None:
    session = _source(runner_pool)
    list_memories(session, max(len(_memories(runner_pool, session)) // 3, 1))
    exercise_runner(runner_pool)


@memory.should("MEM-03", "Following `next_cursor` comes to an end, and gives each memory once.", basis=CONTRACT)
def test_paging(runner_pool: RunnerPool) -> None:
    session = _source(runner_pool)
    before = {item["ref"] for item in _memories(runner_pool, session)}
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
    _assert_sorted(_source(runner_pool), [], unknown)
    session, items = _own_source(runner_pool)
    known = [item["ref"] for item in items[:2]]
    _assert_sorted(session, known, unknown[len(known) :])
    exercise_runner(runner_pool)


def _assert_sorted(session: RunnerSession, known: list[str], unknown: list[str]) -> None:
    result = call_memory(session, "memory.forget", {"refs": unknown + known})
    for name, expected, what in (("forgotten", known, "that exist"), ("missing", unknown, "that do not exist")):
        got = result.get(name)
        right = isinstance(got, list) and sorted(map(str, got)) == sorted(expected)
        assert right, f"Expected `{name}` to hold exactly the {len(expected)} refs {what}, but it does not."


@memory.must("MEM-05", "A forgotten memory is in no later query, list or export.", basis=CONTRACT)
def test_forgotten_is_gone(runner_pool: RunnerPool) -> None:
    session, items = _own_source(runner_pool)
    _traces(session, [items[0], items[-1]], [])  # fills whatever the source caches
    traces = _traces(session, *_forget_some(session, items))
    assert not traces, f"{traces[0]}."


@memory.must("MEM-06", "A forgotten memory stays gone after a restart on the same data.", basis=CONTRACT)
def test_forgotten_stays_gone(runner_pool: RunnerPool) -> None:
    session, items = _own_source(runner_pool)
    for how in ("a shutdown", "a crash"):
        gone, kept = _forget_some(session, items)
        if _traces(session, gone, kept):
            skip("a forgotten memory is not gone even before a restart: see MEM-05")
        if how == "a crash":
            session.connection.close()
        session.stop(runner_pool.limits.exit)
        # A Host may empty the cache at any time, which makes the source rebuild any index there.
        session.folders.clear_cache()
        session = runner_pool.started(data=session.folders.data)
        traces = _traces(session, gone, kept)
        assert not traces, f"After {how} and a restart, {traces[0]}."
        if not (items := list_memories(session).items):
            return


@memory.must("MEM-07", "A query in flight does not return a memory after forgetting it has succeeded.", basis=CONTRACT)
def test_query_in_flight(runner_pool: RunnerPool) -> None:
    session, items = _own_source(runner_pool)
    for item, head_start in zip(items, (0, 0.002, 0.01, 0.03), strict=False):
        query = session.request("context.query", samples.query(runner_pool.manifest, session.grants, item["text"]))
        session.await_answer(query, head_start)
        forget = session.request("memory.forget", {"refs": [item["ref"]]})
        forgotten, answer = session.wait(forget), session.wait(query)
        if forgotten.code == ErrorCode.METHOD_NOT_FOUND:
            skip("the source does not implement memory.forget: see MEM-01")
        overtaken = forgotten.ok and (forget.answered_at or 0) < (query.answered_at or 0)
        stale = overtaken and any(each["ref"] == item["ref"] for each in items_of(answer.result))
        assert not stale, f"A query returned the memory {item['ref']!r} after memory.forget had answered for it."


@memory.must(
    "MEM-08", "Export gives the path of a JSON file inside the data folder, reached through no link.", basis=CONTRACT
)
def test_export(runner_pool: RunnerPool) -> None:
    session = _source(runner_pool)
    plant_memories(runner_pool, session)
    path = _export_path(session)
    assert path is not None, "The result of memory.export has no `path`."
    error = _export_error(path, session.folders.data)
    assert not error, f"The exported path {error}: {path}"
