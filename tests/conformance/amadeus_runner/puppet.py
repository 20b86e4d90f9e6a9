"""A sound Runner for every contract, which shares no code with the reference one.

It is cut into small methods so that `faults.py` can patch one thing at a time.
"""

import base64
import json
import os
import socket
import sys
import threading
import time
from pathlib import Path
from urllib.parse import urlsplit

RATE = 8000
NOTIFY = "presentation:notify"
REVOKED_KEY = "revoked-key-1234"


class Refused(Exception):
    def __init__(self, code, data=None):
        self.code, self.data = code, data


def require(condition, code=-32602):
    if not condition:
        raise Refused(code)


def text_within(value, low, high):
    return isinstance(value, str) and low <= len(value) <= high


class Job:
    def __init__(self, id, method, params, config):
        self.id, self.method, self.params, self.config = id, method, params, config
        self.cancelled = threading.Event()


class Puppet:
    pace = 0.001

    def __init__(self):
        self.lock = threading.RLock()
        self.jobs, self.memories, self.config, self.secrets, self.grants = {}, {}, {}, {}, []
        self.initialized = self.stopping = False
        self.asked = 0

    # The wire

    def run(self):
        for line in sys.stdin.buffer:
            self.read(line)
        self.leave()

    def leave(self):
        with self.lock:
            os._exit(0)

    def write(self, line):
        with self.lock:
            sys.stdout.buffer.write(line)
            sys.stdout.buffer.flush()

    def send(self, message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def result(self, id, value):
        self.send({"id": id, "result": value})

    def error(self, id, code, data=None):
        self.send({"id": id, "error": {"code": code, "message": "refused", **({"data": data} if data else {})}})

    def read(self, line):
        try:
            message = json.loads(line)
        except ValueError:
            return self.unparsable()
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            return self.invalid()
        if "method" not in message:
            return self.answered(message)
        if "id" not in message:
            return self.notified(message["method"], message.get("params", {}))
        try:
            return self.requested(message["id"], message["method"], message.get("params", {}))
        except Refused as refused:
            return self.error(message["id"], refused.code, refused.data)

    def unparsable(self):
        self.error(None, -32700)

    def invalid(self):
        self.error(None, -32600)

    def answered(self, message):
        pass

    def requested(self, id, method, params):
        if method == "$/ping":
            return self.ping(id)
        if method == "shutdown":
            return self.shutdown(id)
        require(method == "initialize" or method in WORK, -32601)
        require(isinstance(params, dict))
        if method == "initialize":
            return self.initialize(id, params)
        require(self.initialized and not self.stopping, -32002)
        return self.begin(Job(id, method, params, self.config))

    def notified(self, method, params):
        if method == "$/cancel":
            self.cancel(params["id"])
        elif method == "config.changed":
            self.configure(params)
        elif method == "grants.changed":
            self.grants = params["grants"]
        elif method == "events.deliver":
            self.observe(params)

    # Its life

    def initialize(self, id, params):
        require(not self.initialized and params.get("protocol") == "amadeus.extension-rpc/v0")
        self.initialized, self.grants, self.paths = True, params["grants"], params["paths"]
        self.config, self.secrets = params["config"], params["secrets"]
        manifest = json.loads(Path(self.paths["package"], "amadeus-extension.json").read_bytes())
        self.served = [
            {"kind": kind, "id": each["id"], "contract": each["contract"]}
            for kind, contributions in manifest["contributes"].items()
            for each in contributions
        ]
        self.load()
        self.result(id, self.registration())
        self.ready()
        for each in self.served:
            self.health({"kind": each["kind"], "id": each["id"], "health": "ready", "detail": ""})

    def registration(self):
        return {"sdk": {"name": "puppet", "version": "1"}, "contributions": self.served}

    def ready(self):
        self.send({"method": "ready", "params": {}})

    def health(self, report):
        self.send({"method": "contribution.health", "params": report})

    def configure(self, params):
        self.config, self.secrets = params["config"], params["secrets"]

    def ping(self, id):
        self.result(id, {})

    def shutdown(self, id):
        self.stopping = True
        self.result(id, {})

    # Work

    def begin(self, job):
        if job.method == "tts.synthesize":
            self.check_speech(job.params)
            self.admit(job)
        self.jobs[job.id] = job
        if job.method.startswith(("context", "memory")):
            self.perform(job)
        else:
            self.in_background(job)

    def admit(self, job):
        require(sum(other.method == job.method for other in list(self.jobs.values())) < 2, -32005)

    def in_background(self, job):
        threading.Thread(target=self.perform, args=(job,), daemon=True).start()

    def perform(self, job):
        try:
            value = getattr(self, WORK[job.method])(job)
        except Refused as refused:
            self.release(job)
            self.error(job.id, refused.code, refused.data)
        else:
            self.release(job)
            self.result(job.id, value)

    def release(self, job):
        self.jobs.pop(job.id, None)

    def cancel(self, id):
        if job := self.jobs.get(id):
            job.cancelled.set()

    def pause(self, job):
        require(not job.cancelled.wait(self.pace), -32003)

    def check_speech(self, params):
        require(text_within(params.get("text"), 1, 2000) and text_within(params.get("utterance_id"), 1, 128))
        require(str(params.get("language")).partition("-")[0].lower() in ("en", "ja"))
        require(0.5 <= params.get("speed", 1) <= 2)
        require(params.get("contribution_id", "voice") in [each["id"] for each in self.served])

    def reach_service(self, job):
        if self.secrets.get("api_key") == REVOKED_KEY:
            self.health({"kind": "voice_backend", "id": "voice", "health": "error", "detail": "Check the API key."})
            raise Refused(-32010, {"retryable": False, "detail": "The key was rejected."})
        if url := job.config.get("endpoint"):
            with socket.create_connection((urlsplit(url).hostname, urlsplit(url).port)) as service:
                self.await_service(service)
            raise Refused(-32010, {"retryable": True, "detail": "The service is silent."})

    def await_service(self, service):
        time.sleep(0.05)

    def pieces(self, job):
        text, voice = job.params["text"], len(job.params.get("contribution_id", "voice"))
        for start in range(0, len(text), 10):
            self.pause(job)
            yield bytes([job.config["pitch"], voice, start % 251, len(text) % 251]) * 400

    def synthesize(self, job):
        self.reach_service(job)
        sizes = []
        for pcm in self.pieces(job):
            encoded = base64.b64encode(pcm).decode()
            self.chunk({"request_id": job.id, "seq": len(sizes), "sample_rate": RATE, "pcm_s16le": encoded})
            sizes.append(len(pcm))
        return {"chunks": len(sizes), "duration_ms": sum(sizes) * 500 / RATE}

    def chunk(self, params):
        self.send({"method": "tts.chunk", "params": params})

    def decode(self, params):
        try:
            return base64.b64decode(params.get("pcm_s16le"), validate=True)
        except (TypeError, ValueError):
            raise Refused(-32602) from None

    def transcribe(self, job):
        require(job.params.get("mode") in ("final", "speculative") and job.params.get("sample_rate") == 16000)
        pcm = self.decode(job.params)
        self.pause(job)
        return {"text": "a sound" if pcm.strip(b"\0") else None}

    # Memory and events

    def load(self):
        if os.path.exists("memories.json"):
            self.memories = json.loads(Path("memories.json").read_bytes())

    def save(self):
        Path("memories.json").write_text(json.dumps(self.memories), encoding="utf-8")

    def recall(self, params):
        words = set(params.get("user_text", "Remember").split())
        found = [{"ref": ref, "text": text} for ref, text in self.memories.items() if words & set(text.split())]
        return sorted(found, key=lambda item: -len(words & set(item["text"].split())))

    def trim(self, items, budget):
        while sum(len(item["text"].split()) for item in items[:16]) > budget:
            items = items[:-1]
        return items[:16]

    def query(self, job):
        require("budget_tokens" in job.params)
        return {"items": self.trim(self.recall(job.params), job.params["budget_tokens"])}

    def page(self, job):
        start = int(job.params.get("cursor", 0))
        end = start + job.params["limit"]
        rows = list(self.memories.items())
        items = [{"ref": ref, "text": text, "created_at": "2026-01-02T03:04:05Z"} for ref, text in rows[start:end]]
        return {"items": items, "next_cursor": str(end)} if end < len(rows) else {"items": items}

    def forget(self, job):
        forgotten = [ref for ref in job.params["refs"] if self.memories.pop(ref, None) is not None]
        self.save()
        return {"forgotten": forgotten, "missing": [ref for ref in job.params["refs"] if ref not in forgotten]}

    def export(self, job):
        Path("export.json").write_text(json.dumps(list(self.memories.values())), encoding="utf-8")
        return {"path": os.path.abspath("export.json")}

    def observe(self, params):
        event = params["event"]
        if params["topic"] == "conversation.turn.completed":
            self.remember(event, 2000)
        elif event["state"] == "failed" and self.may_notify():
            self.asked += 1
            self.ask(self.asked, "host.presentation.notify", {"fact": event["title"], "urgency": "low"})

    def remember(self, turn, length):
        self.memories[turn["turn_id"]] = turn["user_text"][:length]
        self.save()

    def may_notify(self):
        return NOTIFY in self.grants

    def ask(self, id, method, params):
        self.send({"id": id, "method": method, "params": params})


WORK = {
    "tts.synthesize": "synthesize",
    "asr.transcribe": "transcribe",
    "context.query": "query",
    "memory.list": "page",
    "memory.forget": "forget",
    "memory.export": "export",
}
