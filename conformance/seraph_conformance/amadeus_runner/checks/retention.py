"""That a memory source keeps, finds and exports what it was not told to forget."""

import json
import re

from seraph_conformance.amadeus_protocol.constants import TURN_TOPIC
from seraph_conformance.amadeus_runner.checks import KIT
from seraph_conformance.amadeus_runner.harness import samples
from seraph_conformance.amadeus_runner.harness.experiments import (
    Item,
    call_memory,
    list_memories,
    plant_memories,
    query_items,
    require_restarts,
    restart,
)
from seraph_conformance.amadeus_runner.harness.memories import (
    exported_text,
    first_listing,
    forgetful_source,
    listed_memories,
    memory_source,
    own_source,
)
from seraph_conformance.amadeus_runner.harness.observers import require_observing, varied_events
from seraph_conformance.amadeus_runner.harness.pool import RunnerPool, judged_by
from seraph_conformance.amadeus_runner.options import PREFIX, SECRET_ADVICE
from seraph_conformance.core import Group, skip

retention = Group("memory")

_LATER_NOTES = ("Remember that the ferry leaves at noon.", "Remember that my passport expires in March.")


def _lost(before: list[Item], after: list[Item]) -> list[Item]:
    """A memory that is still there may have been reworded, or have another ref."""
    refs, texts = ({item[name] for item in after} for name in ("ref", "text"))
    return [item for item in before if item["ref"] not in refs and item["text"] not in texts]


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


@retention.should("MEM-09", "Memories outlast a shutdown and a restart, and new ones do not replace them.", basis=KIT)
def test_memories_outlast_a_restart(runner_pool: RunnerPool) -> None:
    memory_source(runner_pool)
    require_restarts(runner_pool)
    session, items = own_source(runner_pool)
    session = restart(runner_pool, session)
    lost = _lost(items, list_memories(session).items)
    assert not lost, (
        f"After a shutdown and a restart, {len(lost)} of {len(items)} memories are gone. "
        "Keep them under `paths.data`, outside the cache and temp folders."
    )
    plant_memories(runner_pool, session, _LATER_NOTES)
    earlier = {item["ref"]: item["text"] for item in items}
    now = list_memories(session).items
    replaced = [item["ref"] for item in now if item["text"] in _LATER_NOTES and item["ref"] in earlier]
    assert len(replaced) < len(_LATER_NOTES), (
        f"After a restart, a new memory took the ref {replaced[0]!r} of an old one."
    )


@retention.should("MEM-10", "A query with the words of a listed memory finds some memory.", basis=KIT)
def test_memories_are_recalled(runner_pool: RunnerPool) -> None:
    session = memory_source(runner_pool)
    items = listed_memories(runner_pool, session)
    questions = [*(item["text"] for item in items[:5] + items[-5:]), *samples.QUESTIONS]
    assert any(query_items(session, question) for question in questions), (
        f"The source lists {len(items)} memories, but no query returned an item, not even one with their own words."
    )


@retention.should("MEM-11", "An export holds every listed memory, by its ref or its text.", basis=KIT)
def test_export_is_whole(runner_pool: RunnerPool) -> None:
    session, items = own_source(runner_pool)
    for later in (_LATER_NOTES, ()):
        exported = exported_text(session) or skip("there is no export: see MEM-08")
        for item in items:
            spellings = (json.dumps(item["ref"]), json.dumps(item["text"])[1:-1])
            assert any(each in exported for each in spellings), f"The export lacks the memory {item['text'][:60]!r}."
        if later:
            plant_memories(runner_pool, session, later)
            items = list_memories(session).items


@retention.should("MEM-12", "Forget removes only the memories that it names.", basis=KIT)
def test_forget_spares_the_rest(runner_pool: RunnerPool) -> None:
    session, items = forgetful_source(runner_pool)
    for refs in ([], ["no-such-memory"]):
        session.call("memory.forget", {"refs": refs})
        lost = _lost(items, list_memories(session).items)
        assert not lost, f"Forgetting {refs} removed {len(lost)} of {len(items)} memories."
    gone, *kept = items
    call_memory(session, "memory.forget", {"refs": [gone["ref"]]})
    # What repeats a forgotten memory may rightly go with it.
    others = [item for item in kept if f"{_words(gone['text'])} " not in f"{_words(item['text'])} "]
    lost = _lost(others or skip("the source has too few memories"), list_memories(session).items)
    assert not lost, f"Forgetting one memory removed {len(lost)} more, such as {lost[0]['text'][:60]!r}."


@retention.should(
    "MEM-13", "A source that keeps plain turns word for word also keeps those with quotes and accents.", basis=KIT
)
def test_awkward_text_is_kept(runner_pool: RunnerPool) -> None:
    memory_source(runner_pool)
    if TURN_TOPIC in runner_pool.manifest.topics:
        with judged_by("EVT-02", "an observer fails for some events"):
            varied_events(runner_pool)
    _, items = own_source(runner_pool)
    kept = "\n".join(_words(item["text"]) for item in items)
    if not all(_words(fact) in kept for fact in samples.FACTS):
        skip("the source does not keep turns word for word")
    for fact in samples.AWKWARD_FACTS:
        assert _words(fact) in kept, f"The source kept {len(samples.FACTS)} plain turns, but lost or garbled {fact!r}."


@retention.should("MEM-14", "A source whose package observes turns forms a memory when told to remember.", basis=KIT)
def test_memories_are_formed(runner_pool: RunnerPool) -> None:
    shared = memory_source(runner_pool)
    if TURN_TOPIC not in runner_pool.manifest.topics:
        skip("the package does not observe turns")
    require_observing(runner_pool)
    with judged_by("MEM-02", "memory.list fails"):
        first_listing(runner_pool)
    plant_memories(runner_pool, shared)
    if runner_pool.forms_memories:
        return
    if list_memories(shared).items:
        skip("the source has memories already, and formed no new one")
    if any(map(runner_pool.target.lacks_credentials, runner_pool.manifest.contributions)):
        skip(f"it formed no memory, perhaps for want of its credentials: {SECRET_ADVICE}")
    with judged_by("EVT-02", "an observer fails for some events"):
        varied_events(runner_pool)
    require_restarts(runner_pool)
    session = runner_pool.started()
    plant_memories(runner_pool, session)
    assert list_memories(restart(runner_pool, session)).items, (
        f"After turns such as {samples.FACTS[0]!r}, the source lists no memory, not even after a restart. "
        f"If it forms them in another way, give it some with {PREFIX}-data."
    )
