"""Faulty Hosts: each is the reference Host with one thing changed, and names the requirement that must catch it."""

import os
import shutil
import subprocess
import sys
import threading
import time
from dataclasses import replace

import psutil

from seraph_conformance.amadeus_host import Refused, Speech
from seraph_conformance.amadeus_host.reference import activation, installer, plan, voice
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.context import Context
from seraph_conformance.amadeus_host.reference.events import Events, Queue
from seraph_conformance.amadeus_host.reference.extension import Extension
from seraph_conformance.amadeus_host.reference.host import Host
from seraph_conformance.amadeus_host.reference.installer import Installer
from seraph_conformance.amadeus_host.reference.job import Job, parse
from seraph_conformance.amadeus_host.reference.log import Log
from seraph_conformance.amadeus_host.reference.offers import Offers
from seraph_conformance.amadeus_host.reference.plan import Plan
from seraph_conformance.amadeus_host.reference.record import Store
from seraph_conformance.amadeus_host.reference.supervisor import Supervisor
from seraph_conformance.amadeus_host.reference.voice import Voice
from seraph_conformance.amadeus_protocol.connection import Connection
from seraph_conformance.amadeus_protocol.messages import TtsChunk
from seraph_conformance.amadeus_protocol.wire import Response
from seraph_conformance.core.processes import ProcessTree
from seraph_validator.amadeus import loading, templates
from tests.conformance.amadeus_host.patching import always, fault, nothing, then


def refusing(condition):
    def change(original, *args):
        result = original(*args)
        if condition(result):
            raise Refused("Not here.")
        return result

    return change


def overlooking(*codes):
    def without(report):
        kept = [
            replace(package, findings=tuple(f for f in package.findings if not str(f.upstream_code).startswith(codes)))
            for package in report.packages
        ]
        judged = [replace(each, ok=all(f.severity != "error" for f in each.findings)) for each in kept]
        return replace(report, packages=tuple(judged))

    return installer, "validate", then(without)


def ignoring(state):
    return Plan, "of", then(lambda p: replace(p, obstacle=None) if p.obstacle and p.obstacle.state == state else p)


def introducing(change):
    return Activation, "_introduction", then(change)


def spawning(change):
    return Activation, "_spawn", change


def imports_the_package(original, self, wheel, install):
    original(self, wheel, install)
    subprocess.run([self._layout.environment(install).python, "-I", "-c", f"import {install.root}"], check=True)


def keeps_a_copy(original, self, wheel, install):
    shutil.unpack_archive(wheel, self._layout.workspace / "staging", "zip")
    original(self, wheel, install)


def spawns_for_each_call(original, self, *args):
    first = psutil.Process(self.connection.process.pid)
    Connection(self._spawn(first.cmdline(), first.cwd()))
    return original(self, *args)


def uses_its_own_python(original, self, command, data):
    site = next(data.parents[1].glob(f"packages/{self.plan.install.folder}/lib/*/site-packages"))
    code = f"import sys; sys.path.insert(0, {str(site)!r}); import amadeus_extension.runner.__main__"
    return original(self, [sys.executable, "-c", code], data)


def passes_secrets_in_variables(original, self, command, data):
    return ProcessTree(command, cwd=data, env=self.plan.settings["secrets"])


def is_ready_at_once(original, self):
    self.is_ready = True
    original(self)


def waits_for_ever(original, self):
    self.limits = replace(self.limits, ready=3600)
    original(self)


def speaks_again_after_a_crash(original, self, *args):
    speech = original(self, *args)
    deadline = time.monotonic() + 30
    while speech.error and time.monotonic() < deadline:
        time.sleep(0.01)
        speech = original(self, *args)
    return speech


def plays_any_chunk(original, self, entry):
    message = entry.line.message
    if getattr(message, "method", None) == "tts.chunk" and message.params["request_id"] != self._jobs[-1]._call.id:
        self._jobs[-1]._call.progress.append(entry)
    original(self, entry)


def cancels_but_listens_on(when):
    def cancel(original, self, reason):
        if when not in reason:
            return original(self, reason)
        return self._activation.connection.notify("$/cancel", {"id": self._call.id})

    return Job, "cancel", cancel


def sends_only_the_difference(original, self, new):
    changed = {key: value for key, value in new.values.items() if self.plan.values.get(key) != value}
    self.plan = new
    self.connection.notify("config.changed", {"config": changed, "secrets": {}})


def stops_the_old_one_first(original, self):
    if self._serving:
        self._retire(self._serving)
    original(self)


def stops_the_old_one_on_failure(original, self, supervisor):
    if supervisor.state == "failed":
        self.retire()
    original(self, supervisor)


def deciding_on_update(decisions):
    def change(original, self, package_id, **changes):
        if "install" in changes:
            changes["decisions"] = decisions(changes["install"], self._entry(package_id).decisions)
        return original(self, package_id, **changes)

    return Host, "_change", change


def starts_afresh_when_damaged(original, self, workspace):
    try:
        original(self, workspace)
    except Refused:
        (workspace / "record.json").write_text('{"format": 1, "ref_key": "", "packages": {}}')
        original(self, workspace)


def forgets_settings_on_start(original, self, workspace):
    original(self, workspace)
    for entry in self.record.packages.values():
        self.put(entry.model_copy(update={"config": {}}))


def falls_back_on_any_backend(original, self, text, language, backend, utterance):
    speech = original(self, text, language, backend, utterance)
    if backend and speech.error:
        return original(self, text, language, next(self._offers.all("voice_backend")).qualified_id, utterance)
    return speech


def frees_the_slot_on_cancel(original, self, *args):
    self._jobs = [job for job in self._jobs if not job.is_over]
    return original(self, *args)


def plays_despite(complaint):
    def stream(original, self, job):
        try:
            yield from original(self, job)
        except Refused as refusal:
            if complaint not in str(refusal):
                raise
            yield from (parse(TtsChunk, params) for params in job.progress())

    return Voice, "_stream", stream


def restarts_after_a_slow_cancel(original, self, reason):
    original(self, reason)
    threading.Timer(0.5, lambda: self.is_open and self._activation.connection.close()).start()


def asks_one_by_one(original, self, source, params):
    job = original(self, source, params)
    job._wait(for_progress=False)
    return job


def cuts_the_last_item(original, self, texts, budget):
    kept = original(self, texts, budget)
    return [*kept, texts[len(kept)][:20]]


def forgets_all_at_once(original, self, source, refs):
    self._begin(source, "memory.forget", {"refs": list(refs)})


def shares_one_count(original, self, topic, event):
    self._sent[topic] = max(self._sent.values(), default=0)
    original(self, topic, event)


def drops_the_newest(original, self):
    self._dropped[self._waiting.pop()[0]] += 1


def expands_twice(original, text, **values):
    return original(original(text, **values), **values)


def keeps_showing_a_lost_theme(original, self):
    return replace(original(self), applied=self._store.record.theme)


NO_VALIDATION = (Installer, "_validate", nothing)
GRANTS_EVERY_REQUEST = (Plan, "of", then(lambda p: replace(p, grants=p.install.requested)))
NO_PARAMETER_CHECK = (Activation, "_check_params", nothing)

FAULTS = [
    fault(1, "allows-unknown-fields", "an unknown field", NO_VALIDATION, (loading, "structural_breaches", always([]))),
    fault(1, "checks-only-the-schema", "(S1)", overlooking("S")),
    fault(1, "ignores-files", "(P5)", overlooking("P5")),
    fault(2, "knows-only-v0", "Not here", (Installer, "unpack", refusing(lambda new: "icon" in new.manifest))),
    fault(3, "imports-on-install", "ran a Python file", (Installer, "_install_wheel", imports_the_package)),
    fault(4, "ignores-the-digest", "SHA-256", (Installer, "unpack", lambda f, self, source, _: f(self, source, None))),
    fault(
        5,
        "ignores-engines",
        "incompatible",
        *[(each, "incompatibility", nothing) for each in (installer, plan)],
        test="platform",
    ),
    fault(6, "unpacks-anything", "an absolute name", NO_VALIDATION),
    fault(7, "takes-any-wheel", "manifest at its root", NO_VALIDATION),
    fault(8, "takes-only-wheels", "Not here", (Installer, "unpack", refusing(lambda new: new.root is None))),
    fault(9, "leaves-a-download", "left the package's files", (Installer, "_install_wheel", keeps_a_copy)),
    fault(10, "starts-two-runners", "several Runners", (Activation, "begin", spawns_for_each_call)),
    fault(10, "shares-its-environment", "same Python environment", spawning(uses_its_own_python)),
    fault(11, "starts-unconfigured", "needs_config", ignoring("needs_config")),
    fault(12, "starts-undecided", "awaiting_grant", ignoring("awaiting_grant")),
    fault(13, "wrong-directory", "paths.data", spawning(lambda f, self, command, data: f(self, command, data.parent))),
    fault(
        14,
        "passes-its-own-variables",
        "inherited SERAPH_PROBE_MARKER",
        (activation, "runner_variables", then(lambda env: env | {k: v for k, v in os.environ.items() if "PROBE" in k})),
    ),
    fault(15, "secrets-in-variables", "environment variable key", spawning(passes_secrets_in_variables)),
    fault(
        15,
        "secrets-in-arguments",
        "arguments",
        spawning(lambda f, self, command, data: f(self, [*command, str(self.plan.values)], data)),
    ),
    fault(16, "repeats-ids", "more than once", (Connection, "request", lambda f, *args: f(*args, id=7))),
    fault(
        16,
        "writes-a-banner",
        "not a JSON object",
        (Activation, "handshake", lambda f, self: (self.connection.send_raw(b"Welcome"), f(self))),
    ),
    fault(17, "omits-the-locale", "`locale`", introducing(lambda p: {k: v for k, v in p.items() if k != "locale"})),
    fault(
        18, "secrets-in-config", "Expected config", introducing(lambda p: p | {"config": p["config"] | p["secrets"]})
    ),
    fault(
        19,
        "grants-every-request",
        "approved",
        GRANTS_EVERY_REQUEST,
        test="approved",
    ),
    fault(20, "trusts-any-registration", "state failed", (Activation, "_check_registration", nothing)),
    fault(21, "does-not-await-ready", "before ready", (Activation, "handshake", is_ready_at_once)),
    fault(22, "awaits-ready-for-ever", "give up", (Activation, "handshake", waits_for_ever)),
    fault(23, "ignores-health", "first health report", (Activation, "takes_work", always(True))),
    fault(
        23,
        "shuns-degraded",
        "health is degraded",
        (Activation, "takes_work", lambda f, self, *key: f(self, *key) and self.health[key].health == "ready"),
    ),
    fault(
        24,
        "never-pings",
        "$/ping",
        (Activation, "watch", lambda f, self: self.wait_until(lambda: self.is_retiring, 99)),
    ),
    fault(25, "hides-a-crash", "counts as spoken", (Voice, "speak", then(lambda speech: Speech(speech.audio)))),
    fault(
        25,
        "ignores-missed-pings",
        "end the Runner",
        (Activation, "ping", then(lambda answered: True)),
        test="missed_pings",
    ),
    fault(26, "restarts-for-ever", "state failed", (Supervisor, "_restart_delay", then(lambda delay: delay or 0.6))),
    fault(26, "restarts-at-once", "came after", (Supervisor, "_restart_delay", then(lambda delay: delay and 0))),
    fault(27, "replays-speech", "old request", (Voice, "speak", speaks_again_after_a_crash)),
    fault(28, "answers-anything", "-32601", (Activation, "_answer", lambda f, self, request: Response(request.id, {}))),
    fault(29, "never-cancels", "$/cancel", (Job, "cancel", nothing)),
    fault(30, "plays-any-chunk", "next utterance", (Activation, "_on_line", plays_any_chunk)),
    fault(30, "plays-after-a-cancel", "after the cancel", cancels_but_listens_on("interrupted"), test="after_a_cancel"),
    fault(30, "plays-an-old-activation", "old Activation", cancels_but_listens_on("stopped"), test="old_activation"),
    fault(31, "no-limit-in-flight", "More than 16", (Activation, "_has_room", always(True))),
    fault(32, "shuts-down-without-cancelling", "$/cancel", (Activation, "_drain", nothing)),
    fault(32, "disables-only-on-paper", "draining or inactive", (Host, "disable", nothing)),
    fault(33, "leaves-stdin-open", "still open", (Connection, "close_input", nothing)),
    fault(33, "never-kills", "end the Runner's process", (Connection, "close", nothing), test="lingering"),
    fault(
        34, "only-terminates", "end the Runner's process", (ProcessTree, "kill", lambda f, it: it._child.terminate())
    ),
    fault(34, "leaves-children", "child process", (ProcessTree, "kill", lambda f, tree: tree._child.kill())),
    fault(35, "sends-a-difference", "Expected config", (Activation, "follow", sends_only_the_difference)),
    fault(36, "stops-the-old-one-first", "old", (Extension, "_start", stops_the_old_one_first)),
    fault(
        36,
        "fails-with-the-new-one",
        "new generation had failed",
        (Extension, "_on_change", stops_the_old_one_on_failure),
        test="outlives",
    ),
    fault(37, "serves-on-unconfigured", "was cleared", ignoring("needs_config")),
    fault(
        38,
        "denies-without-naming-the-capability",
        "data.capability",
        (Activation, "_answer", then(lambda response: replace(response, error={**response.error, "data": {}}))),
    ),
    fault(
        39,
        "invents-a-disposition",
        "Expected a disposition",
        (Activation, "_answer", then(lambda response: replace(response, result={"disposition": "shown"}))),
    ),
    fault(40, "revokes-only-on-paper", "once the grant was revoked", (Activation, "follow", nothing)),
    fault(41, "forgets-decisions", "start the Runner", deciding_on_update(lambda new, old: {})),
    fault(
        41,
        "grants-new-requests",
        "was decided",
        deciding_on_update(lambda new, old: dict.fromkeys(new.requested, True) | old),
        test="asking_for_more",
    ),
    fault(42, "redacts-nothing", "error and in the status and in the log", (Log, "conceal", nothing)),
    fault(43, "discards-stderr", "reach the log", (Connection, "__init__", lambda f, *a, on_stderr, **k: f(*a, **k))),
    fault(44, "forgets-settings", "`config` changed", (Store, "__init__", forgets_settings_on_start)),
    fault(45, "starts-afresh", "read as empty", (Store, "__init__", starts_afresh_when_damaged)),
    fault(46, "keeps-secrets", "secret outlived", (Store, "keep_secrets_of", nothing)),
    fault(
        46, "always-deletes-data", "chose to keep", (Host, "uninstall", lambda f, self, id, keep: f(self, id, False))
    ),
    fault(
        47,
        "picks-any-backend",
        "no backend selected",
        (
            Voice,
            "_choose",
            lambda f, self, backend, language: f(
                self, backend or next(self._offers.all("voice_backend")).qualified_id, language
            ),
        ),
    ),
    fault(47, "falls-back-on-remote", "fell back", (Voice, "speak", falls_back_on_any_backend)),
    fault(48, "sends-any-text", "`text`", NO_PARAMETER_CHECK),
    fault(48, "sends-any-language", "was sent de", (voice, "_primary", always("any"))),
    fault(49, "no-limit-for-a-backend", "More than 2", (Activation, "_has_room", always(True))),
    fault(
        49,
        "frees-a-slot-on-cancel",
        "cancels were unanswered",
        (Activation, "_has_room", frees_the_slot_on_cancel),
        test="unanswered",
    ),
    fault(50, "plays-over-a-gap", "counts as spoken", plays_despite("was due")),
    fault(50, "plays-over-a-rate-change", "counts as spoken", plays_despite("sample rate"), test="rate-change"),
    fault(50, "accepts-silence", "counts as spoken", plays_despite("no audio"), test="no-audio"),
    fault(51, "restarts-after-a-slow-cancel", "slow answer", (Job, "cancel", restarts_after_a_slow_cancel)),
    fault(52, "sends-any-audio", "`sample_rate`", NO_PARAMETER_CHECK),
    fault(52, "mislabels-audio", "not converted", (Voice, "transcribe", lambda f, *a: f(*a[:4], 16000, a[5]))),
    fault(53, "lets-a-guess-run-on", "$/cancel", (Voice, "_supersede", nothing)),
    fault(
        54,
        "always-sends-the-text",
        "without its grant",
        (Context, "_about_turn", lambda f, *args: f(*args) | {"user_text": args[-1]}),
    ),
    fault(55, "asks-one-by-one", "same time", (Context, "_ask", asks_one_by_one)),
    fault(
        55, "does-not-record-lateness", "not recorded", (Context, "gather", then(lambda turn: replace(turn, late=[])))
    ),
    fault(56, "cuts-an-item", "Expected the items", (Context, "_fitting", cuts_the_last_item)),
    fault(57, "forgets-all-at-once", "`refs`", NO_PARAMETER_CHECK, (Context, "forget_memories", forgets_all_at_once)),
    fault(
        57,
        "trusts-any-export",
        "outside",
        (Context, "_inside", lambda f, self, data, named: data / named),
        test="export",
    ),
    fault(
        57,
        "follows-links",
        "linked folder",
        (Context, "_inside", lambda f, self, data, named: f(self, data, (data / named).resolve())),
        test="export",
    ),
    fault(58, "ignores-topics", "undeclared topic", (Events, "_hears", lambda f, self, offer, topic: offer.takes_work)),
    fault(58, "does-not-await-ready", "before ready", (Activation, "handshake", is_ready_at_once), test="before_ready"),
    fault(58, "ignores-refusals", "grant was refused", GRANTS_EVERY_REQUEST),
    fault(59, "counts-across-topics", "seq runs", (Queue, "_send", shares_one_count)),
    fault(60, "drops-the-newest", "newest event", (Queue, "_overflow", drops_the_newest)),
    fault(60, "does-not-count-losses", "dropped is 0", (Queue, "_losses", always({}))),
    fault(60, "never-drops", "were kept", (Queue, "_overflow", nothing)),
    fault(61, "reveals-its-ids", "own ids", (Offers, "opaque", lambda f, self, offer, own_id: own_id)),
    fault(61, "shares-refs", "Two packages", (Offers, "opaque", lambda f, self, offer, own_id: str(hash(own_id)))),
    fault(62, "expands-twice", "secret is in an argument", (templates, "expand", expands_twice)),
    fault(63, "applies-any-theme", "unfit theme", NO_VALIDATION),
    fault(
        63,
        "keeps-a-lost-theme",
        "still applied",
        (Host, "current_theme", keeps_showing_a_lost_theme),
        test="lost_theme",
    ),
]
