"""A small Amadeus Host with no user interface, audio device or model. Start reading at `host.py`."""

from seraph_conformance.host.reference.host import Host

__all__ = ["Host"]
