"""Context queries."""

from __future__ import annotations

import re

from seraph_conformance.amadeus_protocol.constants import (
    CONTEXT_CONTRACT,
    TURN_TOPIC,
    USER_TEXT_GRANT,
    ErrorCode,
)
from seraph_conformance.amadeus_runner import samples
from seraph_conformance.amadeus_runner.bench import Bench
from seraph_conformance.amadeus_runner.checks.recollection import Item, plant, recall
from seraph_conformance.amadeus_runner.checks.support import (
    assert_first_request_served,
    assert_served,
    bench_fixture,  # noqa: F401
    throughout,
)
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.amadeus_runner.session import Session
from seraph_conformance.amadeus_runner.work import Work
from seraph_conformance.core import Group, skip

context = Group("context sources")

every_query = throughout("context", "memory")

_QUESTIONS = (*samples.FACTS, "Remember my tea note.", "Hello, what do you know about me?", "")
_TIMED_QUERIES = 5
_SCHEDULING_SECONDS = 0.01


def _stocked(bench: Bench) -> Session:
    bench.working(CONTEXT_CONTRACT)
    session = bench.serving()
    plant(bench, session)
    return session


def _answers(bench: Bench) -> list[list[Item]]:
    """The items for each of several questions, asked twice. Skips the test if there are none at all."""
    session = _stocked(bench)
    answers = [recall(session, question) for question in _QUESTIONS * 2]
    if not any(answers):
        skip(f"no query returned an item; {PREFIX}-data can give the source some")
    return answers


@context.must("CTX-01", "The result of a query holds an array `items` of at most 16.", basis="Context §3")
@every_query
def test_query_result(bench: Bench) -> None:
    assert_first_request_served(bench, Work(bench.declared(CONTEXT_CONTRACT)[0]))


@context.must(
    "CTX-02", "An item has a `text` of at most 2000 characters and a `ref` of at most 200.", basis="Context §3"
)
@every_query
def test_item_text_and_ref(bench: Bench) -> None:
    _answers(bench)
    if TURN_TOPIC in bench.manifest.topics:
        # In a source of its own, where it cannot crowd out the items that the other checks need.
        session = bench.started()
        plant(bench, session, [samples.STORY])
        recall(session, samples.STORY[: samples.MEDIUM])


@context.must(
    "CTX-03",
    "If present, `label` has at most 80 characters, `observed_at` is an RFC 3339 time and `confidence` is from 0 to 1.",
    basis="Context §3",
)
@every_query
def test_optional_item_fields(bench: Bench) -> None:
    _answers(bench)


@context.must("CTX-04", "A query without `user_text` is served.", basis="Context §1")
def test_query_without_user_text(bench: Bench) -> None:
    work = Work(bench.declared(CONTEXT_CONTRACT)[0])
    if USER_TEXT_GRANT not in bench.manifest.capabilities:
        bench.some_answer(work)
        assert_first_request_served(bench, work)
        return
    bench.working(CONTEXT_CONTRACT)
    session = bench.started(grants=[each for each in bench.manifest.capabilities if each != USER_TEXT_GRANT])
    plant(bench, session)
    assert_served(bench.patiently(session, work), "a query without `user_text`")


@context.should("CTX-05", "A query is answered within its `deadline_ms`.", basis="Context §4")
def test_deadline(bench: Bench) -> None:
    session = _stocked(bench)
    params = samples.query(bench.manifest, session.grants)
    overruns = []
    for _ in range(_TIMED_QUERIES):
        # The time of a ping is what the pipes and this machine's load cost, which is not the source's doing.
        ping = session.request("$/ping", {})
        session.await_answer(ping, params["deadline_ms"] / 1000)
        call = session.request("context.query", samples.query(bench.manifest, session.grants))
        response = session.wait(call)
        took, overhead = ((each.answered_at or each.sent_at) - each.sent_at for each in (call, ping))
        gave_up = response.code in (ErrorCode.DEADLINE_EXCEEDED, ErrorCode.CANCELLED)
        if gave_up or took - min(overhead, took / 2) - _SCHEDULING_SECONDS > params["deadline_ms"] / 1000:
            overruns.append(took)
    assert len(overruns) <= _TIMED_QUERIES // 2, (
        f"{len(overruns)} of {_TIMED_QUERIES} queries missed the deadline of {params['deadline_ms']} ms; "
        f"the quickest of them took {min(overruns) * 1000:.0f} ms."
    )


@context.must("CTX-06", "An item keeps its `ref` from query to query.", basis="Context §3")
def test_refs_are_stable(bench: Bench) -> None:
    answers = _answers(bench)
    refs: dict[str, list[set[str]]] = {}
    for items in answers:
        for text in {item["text"] for item in items}:
            refs.setdefault(text, []).append({item["ref"] for item in items if item["text"] == text})
    # Two items may have the same text; an answer that holds both shows it.
    recurring = {text: seen for text, seen in refs.items() if len(seen) > 1 and max(map(len, seen)) == 1}
    if not recurring:
        skip("no item was returned twice")
    for text, seen in recurring.items():
        names = sorted(set().union(*seen))
        assert len(names) == 1, f"The item {text[:60]!r} came with the refs {names[0]!r} and {names[1]!r}."


def fewest_tokens(text: str) -> float:
    """The draft names no tokenizer, so this is about the least that any sensible way of counting gives."""
    return max(min(len(re.findall(r"\S+", text)), len(text) / 4), len(text) / 10)


@context.should("CTX-07", "The items of an answer fit in `budget_tokens`.", basis="Context §4")
def test_budget(bench: Bench) -> None:
    _answers(bench)
    session = bench.serving()
    most = samples.query(bench.manifest, session.grants)["budget_tokens"]
    for budget in sorted({most, min(most, 20), min(most, 4)}, reverse=True):
        for question in _QUESTIONS:
            tokens = sum(fewest_tokens(item["text"]) for item in recall(session, question, budget_tokens=budget))
            assert tokens <= budget * 1.25 + 2, (
                f"With a budget of {budget} tokens, the items hold at least {tokens:.0f}."
            )
