"""Ordinary bugs in an author's own code: a sound package for each contract, and edits that break it."""

from dataclasses import dataclass

from tests.conformance.amadeus_runner.packages import write_package

_START = """
import io, json, logging, math, os, random, re, sqlite3, struct, subprocess, sys, threading, time, wave
from pathlib import Path
from amadeus_extension import AudioChunk, ContributionError, Extension

extension = Extension()
state = {}

@extension.initialize
def start(context):
    state["data"] = Path(context.paths["data"])
    (state["data"] / "logs").mkdir(exist_ok=True)

@extension.shutdown
def stop():
    state["stopped"] = True
"""
SOUND_CODE = {
    "tts": """
def render(word):
    signal = [0.3 * math.sin(n / 9.1) + 0.1 * math.sin(n / 3.7) for n in range(800)]
    return struct.pack("<800h", *(round(each * 32767) for each in signal))

def as_wav(pcm):
    with wave.open(file := io.BytesIO(), "wb") as writer:
        writer.setparams((1, 2, 16000, 0, "NONE", ""))
        writer.writeframes(pcm)
    return file.getvalue()

@extension.tts("voice")
def speak(request, context):
    words = request.text.split()
    for word in words[:20]:
        yield AudioChunk(16000, render(word))
""",
    "asr": """
@extension.asr("ears")
def hear(request, context):
    pcm = request.pcm_s16le
    return "a sound" if any(pcm) else None
""",
    "memory": """
class Store:
    def run(self, statement, *values):
        with sqlite3.connect(state["data"] / "notes.db") as database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS notes (ref PRIMARY KEY, text, created_at)")
            return [dict(zip(("ref", "text", "created_at"), row)) for row in database.execute(statement, values)]

    def all(self):
        return self.run("SELECT * FROM notes")

    def page(self, cursor, limit):
        end = int(cursor or 0) + limit
        return self.all()[end - limit : end], str(end) if end < len(self.all()) else None

    def forget(self, refs):
        found = [note["ref"] for note in self.all() if note["ref"] in refs]
        for ref in found:
            self.run("DELETE FROM notes WHERE ref = ?", ref)
        return found

    def export(self):
        path = state["data"] / "export.json"
        path.write_text(json.dumps(self.all()))
        return path

store = Store()

@extension.observer("learn")
def learn(event, context):
    turn = event.payload
    ref, text = turn["turn_id"], turn["user_text"][:200]
    store.run("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", ref, text, turn["completed_at"])

@extension.context_source("recall", memory=store)
def recall(query, context):
    wanted = query.user_text or ""
    notes = store.run("SELECT * FROM notes WHERE instr(text, ?)", wanted)
    for note in notes[: query.budget_tokens // 50]:
        yield {"ref": note["ref"], "text": note["text"]}
""",
    "work": """
@extension.observer("watch")
def watch(event, context):
    item = event.payload
    if item["state"] == "failed":
        context.notify(item["title"] + item.get("project_title", ""))
""",
}


@dataclass(frozen=True)
class Bug:
    requirement: str
    name: str
    kind: str
    old: str
    new: str
    reason: str
    """Text that the failure must contain."""

    @property
    def id(self):
        return f"{self.requirement}-{self.name}"

    def write(self, folder, **package):
        code = _START + SOUND_CODE[self.kind]
        assert code.count(self.old) == 1, self.id
        return write_package(folder, self.kind, code=code.replace(self.old, self.new), **package)


def write_sound_package(folder, kinds):
    return write_package(folder, kinds, code=_START + "".join(SOUND_CODE[kind] for kind in kinds.split()))


_FIRST_LINES = {
    "tts": "words = request.text.split()",
    "asr": "pcm = request.pcm_s16le",
    "memory": 'wanted = query.user_text or ""',
    "work": "item = event.payload",
}


def adds(requirement, name, kind, line, reason):
    """A bug that is one more line in the main handler."""
    return Bug(requirement, name, kind, _FIRST_LINES[kind], f"{_FIRST_LINES[kind]}\n    {line}", reason)


def packs(name, samples, reason):
    """A voice that turns its signal into bytes in another way."""
    return Bug(
        "TTS-23", name, "tts", 'struct.pack("<800h", *(round(each * 32767) for each in signal))', samples, reason
    )


NEVER_WORKS = [
    adds("TTS-01", "raises", "tts", "1 / 0", "in speak"),
    adds("ASR-01", "raises", "asr", "1 / 0", "in hear"),
    adds("CTX-01", "raises", "memory", "1 / 0", "in recall"),
    adds("EVT-01", "raises", "work", 'item["status"]', "in watch"),
]
BUGS = [
    adds("TTS-01", "own-error", "tts", 'raise ContributionError("no model")', "in speak"),
    adds("TTS-01", "undeclared-import", "tts", "import yaml", "only the dependencies that the package declares"),
    Bug("RPC-07", "undeclared-import", "tts", "state = {}", "import pytest", "No module named 'pytest'"),
    Bug("RPC-07", "async-start", "tts", "def start", "async def start", "`start` is `async`"),
    Bug("EVT-01", "async", "work", "def watch", "async def watch", "`watch` is `async`"),
    adds("EVT-01", "yields", "work", "yield", "has a `yield`"),
    Bug("EVT-02", "needs-project", "work", '.get("project_title", "")', '["project_title"]', "KeyError"),
    adds("EVT-02", "ascii-only", "work", 'item["title"].encode("ascii")', "UnicodeEncodeError"),
    adds("EVT-02", "ref-as-file-name", "work", 'Path(item["work_item_ref"]).touch()', "FileNotFoundError"),
    adds("EVT-02", "one-event-an-item", "work", 'os.mkdir(str(hash(item["work_item_ref"])))', "FileExistsError"),
    adds("EVT-03", "no-gaps", "work", "assert not event.dropped", "AssertionError"),
    adds("RPC-01", "child-prints", "asr", 'subprocess.run(["echo", "loading"])', "is not one JSON value"),
    adds("RPC-23", "logs-a-secret", "asr", 'logging.warning("%s", dict(context.secrets))', "stderr holds the value"),
    Bug("RPC-36", "stop-raises", "asr", 'state["stopped"] = True', 'state["model"].close()', "in stop"),
    adds("RPC-37", "saves-a-secret", "asr", 'Path("debug").write_text(str(dict(context.secrets)))', "`debug` in"),
    Bug("RPC-38", "starts-once", "asr", "mkdir(exist_ok=True)", "mkdir()", "data folder of an earlier run"),
    Bug("TTS-04", "wav-header", "tts", "16000, render(word)", "16000, as_wav(render(word))", "header of a WAV file"),
    adds("TTS-22", "text-as-template", "tts", "request.text.format()", "in speak"),
    adds("TTS-22", "one-language", "tts", '{"en": "amy"}[request.language]', "a request in `ja`"),
    packs("silence", "bytes(1600)", "is silent"),
    Bug("TTS-24", "keeps-its-buffer", "tts", "words[:20]", "state.setdefault(0, []).__iadd__(words)", "same text"),
    adds("ASR-08", "whole-frames-only", "asr", "assert len(pcm) % 640 == 0", "no whole number of frames"),
    adds("ASR-09", "keeps-its-buffer", "asr", "pcm = state[0] = state.get(0, b'') + pcm", "silence gave 'a sound'"),
    Bug("CTX-08", "apostrophe", "memory", '?)", wanted)', """'%s')" % wanted)""", "sqlite3.OperationalError"),
    Bug("CTX-09", "hash-as-ref", "memory", '{"ref": note["ref"]', '{"ref": str(hash(note["ref"]))', "with the refs"),
    Bug(
        "MEM-04", "ref-as-pattern", "memory", 'note["ref"] in refs]', 'note["ref"].startswith(tuple(refs))]', "exactly"
    ),
    Bug("MEM-09", "kept-in-cache", "memory", '"notes.db"', '"cache/notes.db"', "memories are gone"),
    Bug("MEM-10", "finds-nothing", "memory", "instr(text, ?)", "ref = ?", "no query returned an item"),
    Bug("MEM-11", "exports-a-page", "memory", "dumps(self.all())", "dumps(self.all()[:10])", "The export lacks"),
    Bug("MEM-12", "forgets-all", "memory", "WHERE ref = ?", "WHERE ?  IS NOT NULL", "more, such as"),
    Bug("MEM-14", "never-learns", "memory", 'store.run("INSERT', '("INSERT', "lists no memory"),
    Bug("MEM-13", "drops-accents", "memory", "[:200]", '[:200].encode("ascii", "ignore").decode()', "or garbled"),
]
