"""Stands in for `amadeus_extension.runner`. Like SDK 0.1.0, it loads the entry only while it handles `initialize`."""

import importlib
import json
import sys

wire, sys.stdout = sys.stdout, sys.stderr


def answer(request):
    if request["method"] == "initialize":
        module, attribute = sys.argv[2].split(":")
        getattr(importlib.import_module(module), attribute)
    print(json.dumps({"jsonrpc": "2.0", "id": request.get("id"), "result": {}}), file=wire, flush=True)


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        answer(json.loads(line))
