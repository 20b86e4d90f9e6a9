"""A sound package with all five contracts and a service that can fail, so that one run reaches all of a Runner."""

import json
import socket
import time
from pathlib import Path
from urllib.parse import urlsplit

from amadeus_extension import AudioChunk, ContributionError, Extension

extension = Extension()


@extension.tts("voice")
def speak(request, context):
    key = context.secrets.get("api_key")
    if key == "revoked-key":
        raise ContributionError(f"The key {key} was rejected.", health="error")
    if url := context.config.get("endpoint"):
        with socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), timeout=0.2) as service:
            service.recv(1)
    level = context.config["level"]
    for _ in range(min(len(request.text) // 10 + 1, 30)):
        time.sleep(0.02)
        yield AudioChunk(8000, bytes([0, level] * 10 + [0, 256 - level] * 10) * 40)


@extension.asr("ears")
def hear(request, context):
    return "a sound" if request.pcm_s16le.strip(b"\0") else None


class Notes:
    def open(self, context):
        self.file = Path(context.paths["data"], "notes.json")
        self.notes = json.loads(self.file.read_bytes()) if self.file.exists() else {}

    def save(self):
        self.file.write_text(json.dumps(self.notes))

    def page(self, cursor, limit):
        notes, end = list(self.notes.values()), int(cursor or 0) + limit
        return notes[end - limit : end], str(end) if end < len(notes) else None

    def forget(self, refs):
        forgotten = [ref for ref in refs if self.notes.pop(ref, None)]
        self.save()
        return forgotten

    def export(self):
        path = self.file.with_name("export.json")
        path.write_text(json.dumps(self.notes))
        return path


store = Notes()
extension.initialize(store.open)
extension.shutdown(store.save)


@extension.observer("learn")
def learn(event, context):
    turn = event.payload
    ref = turn["turn_id"]
    store.notes[ref] = {"ref": ref, "text": turn["user_text"][:80], "created_at": turn["completed_at"]}
    context.notify("Noted.", "low", source_ref=ref)


@extension.context_source("recall", memory=store)
def recall(query, context):
    words, room = set((query.user_text or "").split()), query.budget_tokens
    for note in sorted(store.notes.values(), key=lambda note: -len(words & set(note["text"].split()))):
        if (room := room - len(note["text"]) / 4) >= 0:
            yield {"ref": note["ref"], "text": note["text"]}
