"""Holds a message from the Host against the protocol's model of it."""

from seraph_conformance.amadeus_host.probe.run import Message
from seraph_conformance.amadeus_protocol.messages import HOST_PARAMS, schema_errors


def assert_shape(message: Message) -> None:
    method = message["method"]
    found = [sentence for _, sentence in schema_errors(HOST_PARAMS[method], message.get("params"))]
    assert not found, f"In {method}, {'; '.join(found[:3])}."
