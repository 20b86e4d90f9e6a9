"""Packages for the puppet to serve, and the options that put it under the suite."""

import json
import sys
from pathlib import Path

from seraph_conformance.amadeus_protocol import constants
from seraph_conformance.core.command_lines import join_command

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[2] / "examples" / "amadeus"
EVERY_KIND = "tts asr memory work"

_TTS = {"contract": constants.TTS_CONTRACT, "role": "tts", "languages": ["en", "ja"], "streaming": True}
_ASR = {"contract": constants.ASR_CONTRACT, "role": "asr", "languages": ["en"], "speculative": True}
_SOURCE = {"contract": constants.CONTEXT_CONTRACT, "category": "memory", "max_tokens": 400, "deadline_ms": 100}
_PARTS = {
    "tts": [("voice_backend", {"id": "voice", **_TTS})],
    "second": [("voice_backend", {"id": "another-voice", **_TTS})],
    "asr": [("voice_backend", {"id": "ears", **_ASR})],
    "memory": [
        ("context_source", {"id": "recall", **_SOURCE}),
        ("observer", {"id": "learn", "contract": constants.OBSERVER_CONTRACT, "topics": [constants.TURN_TOPIC]}),
    ],
    "work": [("observer", {"id": "watch", "contract": constants.OBSERVER_CONTRACT, "topics": [constants.WORK_TOPIC]})],
}
_CAPABILITIES = {
    "memory": [constants.USER_TEXT_GRANT, constants.GRANT_OF_TOPIC[constants.TURN_TOPIC]],
    "work": [constants.NOTIFY_GRANT, constants.GRANT_OF_TOPIC[constants.WORK_TOPIC]],
}
_CONFIG = {
    "pitch": {"type": "integer", "title": "Pitch", "default": 50, "min": 1, "max": 200},
    "api_key": {"type": "string", "title": "Key", "secret": True},
    "endpoint": {"type": "url", "title": "Service"},
    "record": {"type": "string", "title": "A file in which the Runner tells the test what it did"},
}


def write_package(folder, kinds="tts", deployment="local", code=None, **members):
    """A package in `folder/puppet`. With `code`, that is its `__init__.py`."""
    contributes = {}
    for kind, contribution in (part for name in kinds.split() for part in _PARTS[name]):
        where = {"deployment": deployment} if kind == "voice_backend" else {}
        contributes.setdefault(kind, []).append(contribution | where)
    capabilities = [capability for name in kinds.split() for capability in _CAPABILITIES.get(name, [])]
    manifest = json.loads((EXAMPLES / "beep-tts/src/beep_tts/amadeus-extension.json").read_bytes()) | {
        "id": "org.example.puppet",
        "runtime": {"kind": "python", "requires_python": ">=3.10", "entry": "puppet:extension"},
        "contributes": contributes,
        "config": _CONFIG,
        "permissions": {"host": [{"capability": each, "reason": "For the tests."} for each in capabilities]},
    }
    package = folder / "puppet"
    package.mkdir(parents=True)
    (package / "amadeus-extension.json").write_text(json.dumps(manifest | members), encoding="utf-8")
    if code is not None:
        (package / "__init__.py").write_text(code, encoding="utf-8")
    return package


def puppet_options(folder, patches=None, kinds="tts", **package):
    command = join_command([sys.executable, "-S", str(HERE / "launch_puppet.py"), *filter(None, [patches])])
    return [f"--amadeus-runner={write_package(folder, kinds, **package)}", f"--amadeus-runner-command={command}"]
