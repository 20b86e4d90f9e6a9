"""The whole Python side of a Host that runs in another process: its command and its claims."""

import sys
from pathlib import Path

from seraph_conformance.amadeus_host import Claims
from seraph_conformance.amadeus_host.process import ProcessAdapter


class PipedAdapter(ProcessAdapter):
    command = (sys.executable, str(Path(__file__).with_name("piped_host.py")))
    claims = Claims(kinds=["tts", "mcp_server", "skill", "theme"], features=["digest", "interrupt", "record"])
