"""A small Amadeus Host with no user interface, audio device or model. Start reading at `host.py`."""

from seraph_conformance.amadeus_host.reference.host import Host

__all__ = ["Host"]
