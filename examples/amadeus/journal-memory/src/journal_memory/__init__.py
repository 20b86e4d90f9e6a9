"""A memory source: an observer writes each finished turn into a journal, and queries recall from it."""

import re
from collections.abc import Iterator
from pathlib import Path

from amadeus_extension import ContextQuery, Event, Extension, RequestContext

from journal_memory.journal import Journal

CHARACTERS_PER_TOKEN = 3
MAX_TEXT = 2000

extension = Extension()
journal = Journal()


def words(text: str) -> set[str]:
    return set(re.findall(r"\w{3,}", text.casefold()))


@extension.initialize
def open_journal(context: RequestContext) -> None:
    journal.open(Path(context.paths["data"]))


@extension.observer("learn")
def learn(event: Event, context: RequestContext) -> None:
    turn = event.payload
    if turn["user_text"].strip():
        journal.add(turn["turn_id"], turn["user_text"][:MAX_TEXT], turn["completed_at"])


@extension.context_source("recall", memory=journal)
def recall(query: ContextQuery, context: RequestContext) -> Iterator[dict[str, str]]:
    """The entries that share most words with the user's turn; without that grant, the newest."""
    entries = journal.entries()[::-1]
    if query.user_text is not None:
        wanted = words(query.user_text)
        shared = {entry["ref"]: len(wanted & words(entry["text"])) for entry in entries}
        entries = sorted((each for each in entries if shared[each["ref"]]), key=lambda each: -shared[each["ref"]])
    room = query.budget_tokens * CHARACTERS_PER_TOKEN
    for entry in entries:
        room -= len(entry["text"])
        if room < 0:
            return
        yield {"ref": entry["ref"], "text": entry["text"], "label": "Journal", "observed_at": entry["created_at"]}
