"""The Host's side of a ProcessAdapter, here in front of the reference Host. Write the like in any language."""

import base64
import dataclasses
import json
import sys
import threading
from pathlib import Path
from typing import Any

from seraph_conformance.amadeus_host import Limits, Refused
from seraph_conformance.amadeus_host.reference.adapter import ReferenceAdapter

READERS: dict[str, Any] = {
    "workspace": Path,
    "package": Path,
    "audio": base64.b64decode,
    "limits": lambda limits: Limits(**limits),
}

host = ReferenceAdapter()
writing = threading.Lock()


def to_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return str(value) if isinstance(value, Path) else dataclasses.asdict(value)


def answer(request: dict[str, Any]) -> None:
    try:
        params = {name: READERS[name](value) if name in READERS else value for name, value in request["params"].items()}
        outcome = {"result": getattr(host, request["method"])(**params)}
    except Refused as refusal:
        outcome = {"error": {"code": -32000, "message": str(refusal)}}
    except Exception as error:
        outcome = {"error": {"code": -32603, "message": repr(error)}}
    with writing:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}, default=to_json), flush=True)


# Requests overlap: `interrupt` comes while `speak` is still running.
for line in sys.stdin.buffer:
    threading.Thread(target=answer, args=(json.loads(line),), daemon=True).start()
