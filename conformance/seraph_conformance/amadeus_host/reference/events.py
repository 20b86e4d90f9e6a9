"""Events for observers: a bounded queue for each Activation, so a slow Runner never holds the Host up."""

import threading
from collections import Counter, deque
from collections.abc import Mapping
from typing import Any

from seraph_conformance.amadeus_host.adapter import Refused
from seraph_conformance.amadeus_host.reference.activation import Activation
from seraph_conformance.amadeus_host.reference.contributions import ActiveContribution, ActiveContributions
from seraph_conformance.amadeus_host.reference.request import parse
from seraph_conformance.amadeus_protocol.constants import GRANT_OF_TOPIC, TURN_TOPIC, WORK_TOPIC
from seraph_conformance.amadeus_protocol.messages import TurnCompleted, WireModel, WorkItemUpdated

SHAPES: dict[str, type[WireModel]] = {WORK_TOPIC: WorkItemUpdated, TURN_TOPIC: TurnCompleted}

Event = Mapping[str, Any]


class EventService:
    def __init__(self, contributions: ActiveContributions) -> None:
        self._contributions = contributions
        self._queues: dict[Activation, EventQueue] = {}
        self._lock = threading.Lock()

    def emit(self, topic: str, event: Event) -> None:
        """`event` holds the Host's own ids; each package gets its own stand-ins for them."""
        if topic not in SHAPES:
            raise Refused(f"There is no topic {topic}.")
        parse(SHAPES[topic], dict(event))
        # One delivery for each Runner, however many of its observers name the topic.
        listeners = {
            contribution.activation: contribution
            for contribution in self._contributions.all("observer")
            if self._is_subscribed(contribution, topic)
        }
        with self._lock:
            self._queues = {owner: queue for owner, queue in self._queues.items() if not owner.connection.ended}
            for activation, contribution in listeners.items():
                if activation is not None:
                    self._queues.setdefault(activation, EventQueue(activation)).put(
                        topic, self._with_opaque_refs(contribution, event)
                    )

    def _is_subscribed(self, contribution: ActiveContribution, topic: str) -> bool:
        return (
            contribution.takes_work
            and topic in contribution.declared["topics"]
            and GRANT_OF_TOPIC[topic] in contribution.plan.grants
        )

    def _with_opaque_refs(self, contribution: ActiveContribution, event: Event) -> Event:
        own_ids = [key for key in event if key.endswith("_ref") or key == "turn_id"]
        return {**event, **{key: self._contributions.opaque_ref(contribution, event[key]) for key in own_ids}}


class EventQueue:
    def __init__(self, activation: Activation) -> None:
        self._activation = activation
        self._waiting: deque[tuple[str, Event]] = deque()
        self._sent: Counter[str] = Counter()
        self._dropped: Counter[str] = Counter()
        self._is_delivering = False
        self._lock = threading.Lock()

    def put(self, topic: str, event: Event) -> None:
        with self._lock:
            self._waiting.append((topic, event))
            if len(self._waiting) > self._activation.limits.event_queue:
                self._overflow()
            if not self._is_delivering:
                self._is_delivering = True
                threading.Thread(target=self._deliver, daemon=True).start()

    def _overflow(self) -> None:
        topic, _ = self._waiting.popleft()
        self._dropped[topic] += 1

    def _deliver(self) -> None:
        activation = self._activation
        while not activation.is_retiring and not activation.connection.ended:
            with self._lock:
                if not self._waiting:
                    self._is_delivering = False
                    return
                while self._waiting:
                    self._send(*self._waiting.popleft())
            # Events have no answer, so a ping behind them shows when the Runner has read them.
            while not activation.ping() and not activation.connection.ended:
                continue

    def _send(self, topic: str, event: Event) -> None:
        if GRANT_OF_TOPIC[topic] not in self._activation.plan.grants:
            return  # Revoked while it waited.
        params = {"topic": topic, "seq": self._sent[topic] + 1, "event": event}
        try:
            self._activation.connection.notify("events.deliver", params | self._losses(topic))
        except ValueError:  # Too long for a line.
            self._dropped[topic] += 1
        else:
            self._sent[topic] += 1
            self._dropped[topic] = 0

    def _losses(self, topic: str) -> dict[str, int]:
        return {"dropped": self._dropped[topic]} if self._dropped[topic] else {}
