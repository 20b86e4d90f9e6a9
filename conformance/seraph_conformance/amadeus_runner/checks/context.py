"""Context queries."""

import re

from seraph_conformance.amadeus_protocol.constants import CONTEXT_CONTRACT, TURN_TOPIC, USER_TEXT_GRANT, ErrorCode
from seraph_conformance.amadeus_runner.checks import KIT, wire_rule
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.assertions import (
    assert_all_served,
    assert_first_request_served,
    assert_served,
)
from seraph_conformance.amadeus_runner.harness.exercise import exercise_runner
from seraph_conformance.amadeus_runner.harness.experiments import (
    Item,
    plant_memories,
    query_items,
    require_restarts,
    restart,
)
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by
from seraph_conformance.amadeus_runner.harness.providers import (
    Provider,
    require_declared,
    require_working,
)
from seraph_conformance.amadeus_runner.harness.session import RunnerSession
from seraph_conformance.amadeus_runner.options import PREFIX
from seraph_conformance.core import Group, skip

context = Group("context sources")

_TIMED_QUERIES = 5
_QUERIES_AT_ONCE = 4
_SCHEDULING_SECONDS = 0.01


def _source_with_memories(pool: RunnerPool) -> RunnerSession:
    require_working(pool, CONTEXT_CONTRACT)
    session = pool.serving()
    plant_memories(pool, session)
    return session


def _answers(pool: RunnerPool) -> list[list[Item]]:
    """The items for each of several questions, asked twice. Skips the test if there are none at all."""
    session = _source_with_memories(pool)
    answers = [query_items(session, question) for question in samples.QUESTIONS * 2]
    if not any(answers):
        skip(f"no query returned an item; {PREFIX}-data can give the source some")
    return answers


@context.must("CTX-01", "The result of a query holds an array `items` of at most 16.", basis="Context §3")
@wire_rule
def test_query_result(runner_pool: RunnerPool) -> None:
    assert_first_request_served(runner_pool, Provider(require_declared(runner_pool, CONTEXT_CONTRACT)[0]))
    exercise_runner(runner_pool)


@context.must(
    "CTX-02", "An item has a `text` of at most 2000 characters and a `ref` of at most 200.", basis="Context §3"
)
@wire_rule
def test_item_text_and_ref(runner_pool: RunnerPool) -> None:
    _answers(runner_pool)
    exercise_runner(runner_pool)
    if TURN_TOPIC in runner_pool.manifest.topics:
        # In a source of its own, where it cannot crowd out the items that the other checks need.
        session = runner_pool.started()
        plant_memories(runner_pool, session, (samples.STORY,))
        query_items(session, samples.STORY[: samples.MEDIUM])


@context.must(
    "CTX-03",
    "If present, `label` has at most 80 characters, `observed_at` is an RFC 3339 time and `confidence` is from 0 to 1.",
    basis="Context §3",
)
@wire_rule
def test_optional_item_fields(runner_pool: RunnerPool) -> None:
    _answers(runner_pool)
    exercise_runner(runner_pool)


@context.must("CTX-04", "A query without `user_text` is served.", basis="Context §1")
def test_query_without_user_text(runner_pool: RunnerPool) -> None:
    provider = Provider(require_declared(runner_pool, CONTEXT_CONTRACT)[0])
    if USER_TEXT_GRANT not in runner_pool.manifest.capabilities:
        require_working(runner_pool, CONTEXT_CONTRACT)  # no query to this package has a `user_text`
        return
    require_working(runner_pool, CONTEXT_CONTRACT)
    session = runner_pool.started(
        grants=[each for each in runner_pool.manifest.capabilities if each != USER_TEXT_GRANT]
    )
    plant_memories(runner_pool, session)
    assert_all_served(session, provider, {"a query without `user_text`": provider.params(session)})


@context.should("CTX-05", "A query is answered within its `deadline_ms`.", basis="Context §4")
def test_deadline(runner_pool: RunnerPool) -> None:
    session = _source_with_memories(runner_pool)
    params = samples.query(runner_pool.manifest, session.grants)
    overruns = []
    for _ in range(_TIMED_QUERIES):
        # The time of a ping is what the pipes and this machine's load cost, which is not the source's doing.
        ping = session.request("$/ping", {})
        session.await_answer(ping, params["deadline_ms"] / 1000)
        call = session.request("context.query", samples.query(runner_pool.manifest, session.grants))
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
def test_refs_are_stable(runner_pool: RunnerPool) -> None:
    _assert_same_refs(_answers(runner_pool))


def _assert_same_refs(answers: list[list[Item]]) -> None:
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
def test_budget(runner_pool: RunnerPool) -> None:
    _answers(runner_pool)
    session = runner_pool.serving()
    most = samples.query(runner_pool.manifest, session.grants)["budget_tokens"]
    for budget in sorted({most, min(most, 20), min(most, 4)}, reverse=True):
        for question in samples.QUESTIONS:
            tokens = sum(fewest_tokens(item["text"]) for item in query_items(session, question, budget_tokens=budget))
            assert tokens <= budget * 1.25 + 2, (
                f"With a budget of {budget} tokens, the items hold at least {tokens:.0f}."
            )


@context.should("CTX-08", "A query is served whatever the user's text, language and budget.", basis=KIT)
def test_ordinary_queries(runner_pool: RunnerPool) -> None:
    session = _source_with_memories(runner_pool)
    texts = {f"text with {what}": text for what, text in samples.AWKWARD_TEXTS.items()}
    texts |= {f"the text {text!r}": text for text in (*samples.QUESTIONS, "What's new?", " ", "?", "xylophone")}
    texts["a long text"] = samples.STORY * 4
    cases = {what: samples.query(session.manifest, session.grants, text) for what, text in texts.items()}
    for change in ({"language": "ja"}, {"language": "pt-BR"}, {"budget_tokens": 1}, {"session_ref": "local:new/2=="}):
        cases[str(change)] = samples.query(session.manifest, session.grants) | change
    assert_all_served(session, require_working(runner_pool, CONTEXT_CONTRACT)[0], cases)


@context.should("CTX-09", "An item keeps its `ref` after a restart.", basis=KIT)
def test_refs_outlast_a_restart(runner_pool: RunnerPool) -> None:
    with judged_by("CTX-06", "refs change even without a restart"):
        _assert_same_refs(_answers(runner_pool))
    require_restarts(runner_pool)
    session = runner_pool.started()
    plant_memories(runner_pool, session)
    before = [query_items(session, question) for question in samples.QUESTIONS]
    session = restart(runner_pool, session)
    after = [query_items(session, question) for question in samples.QUESTIONS]
    if not _texts(before) & _texts(after):
        skip("no item was returned both before and after a restart")
    _assert_same_refs(before + after)


def _texts(answers: list[list[Item]]) -> set[str]:
    return {item["text"] for items in answers for item in items}


@context.should("CTX-10", "Queries that are sent together are all served.", basis="Core §6.7")
def test_queries_at_once(runner_pool: RunnerPool) -> None:
    session = _source_with_memories(runner_pool)
    provider = require_working(runner_pool, CONTEXT_CONTRACT)[0]
    for call in [provider.begin(session) for _ in range(_QUERIES_AT_ONCE)]:
        if not provider.is_late(response := session.wait(call)):
            assert_served(response, f"each of {_QUERIES_AT_ONCE} queries sent at once")
