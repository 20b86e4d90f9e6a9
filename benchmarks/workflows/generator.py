"""Workflows as people write them: mostly sound, with careless literals, defaults and placeholders among them.

The values are model-written, and are YAML source text. Nothing here reads the kit's table of tools.
"""

import json
import random
from typing import Any, NamedTuple

import yaml

WORKSPACE = {"notes/in.md": "A draft.\n", "notes/other.md": "Another draft.\n"}


class Slot(NamedTuple):
    sound: list[str]
    careless: list[str]
    optional: bool = False


def _slot(sound: str, careless: str, *, optional: bool = False) -> Slot:
    return Slot(sound.split(" ¦ "), careless.split(" ¦ "), optional)


_ODD = "2026 ¦ no ¦ null ¦ [a, b] ¦ {a: 1} ¦ 2026-01-05 ¦ 1.10 ¦ ''"
_BAD_PATHS = (
    "reports/token-usage.md ¦ notes/Secretary.md ¦ notes/launch.key ¦ .env ¦ ../out.md ¦ /srv/out.md ¦ "
    f"notes/../../x.md ¦ .ssh/config ¦ notes/credentials.json ¦ . ¦ {_ODD}"
)
TEXT = _slot("Done. ¦ 'Plan: the week' ¦ Zürich 研究 ¦ '50%'", f"see secret://name ¦ 9:30 ¦ {_ODD}")
_READ = _slot("notes/in.md ¦ ./notes/other.md ¦ notes/../notes/in.md", _BAD_PATHS)
_COUNT = _slot("1 ¦ 5", "'5' ¦ five ¦ 2.5 ¦ null ¦ true ¦ [1] ¦ ''", optional=True)
_ARGUMENTS = (
    """log --oneline ¦ [log, --oneline] ¦ "['log']" ¦ '{"a": 1}' ¦ '["a",]' ¦ '[["a"]]' ¦ '["-c", "print(1)"]' ¦ """
    """'["../x"]' ¦ '["notes/token.md"]' ¦ '["notes", "-exec", "ls"]' ¦ [] ¦ null ¦ 5"""
)
_TEMPLATES = (
    "'Hi {who}' ¦ 'Hi {}' ¦ 'Hi {name' ¦ 'a } b' ¦ '{\"k\": 1}' ¦ '{name.first}' ¦ '{name:.2f}' ¦ '{0}' ¦ '{ name }' ¦ "
    f"'{{name!z}}' ¦ '{{name[0]}}' ¦ {_ODD}"
)
# fmt: off
TOOLS: dict[str, dict[str, Slot]] = {
    "read_file": {"file_path": _READ},
    "write_file": {"file_path": _slot("notes/out.md ¦ reports/tokens/a.md ¦ reports/keys.md", f"~/a.md ¦ {_BAD_PATHS}"),
                   "content": TEXT},
    "preview_workspace_patch": {"file_path": _READ, "old_text": _slot("draft", "'' ¦ 5 ¦ null ¦ [a]"), "new_text": TEXT,
                                "expected_occurrences": _slot("1", "2 ¦ 0 ¦ '1' ¦ null ¦ 1.0", optional=True)},
    "fill_template": {"template": _slot("'Hi {name}' ¦ '{name!r:>9}.' ¦ Plain", _TEMPLATES),
                      "variables": _slot("{name: Ada} ¦ {name: Ada, n: 2}", "{} ¦ {name: A, 2026: b} ¦ "
                                         "{name: A, no: b} ¦ "
                                         "{name: 2026-01-05} ¦ name=Ada ¦ [Ada] ¦ null ¦ {name: 3}")},
    "run_command": {"command": _slot("git ¦ ls ¦ cat ¦ ' wc '", "git log --oneline ¦ ls | wc ¦ docker ¦ bash ¦ curl ¦ "
                                     "/bin/ls ¦ '' ¦ null ¦ [git, log] ¦ ../run.sh ¦ Git"),
                    "args_json": _slot("'[\"notes/in.md\"]' ¦ '[]' ¦ '[\"-n\", 5]'", _ARGUMENTS, optional=True),
                    "cwd": _slot(". ¦ notes", ".. ¦ /srv ¦ null ¦ ''", optional=True), "timeout_seconds": _COUNT},
    "execute_code": {"code": _slot("print(1) ¦ 'x = {1: 2}'", _ODD),
                     "language": _slot("python", "bash ¦ Python ¦ python3 ¦ null ¦ ''", optional=True)},
    "browse_webpage": {"url": _slot("https://example.com ¦ 'http://example.org/a?b=1'",
                                    "example.com ¦ www.example.com/a ¦ "
                                    f"http://localhost:3000 ¦ HTTPS://example.com ¦ ftp://example.com ¦ {_ODD}"),
                       "action": _slot("extract ¦ html", "text ¦ HTML ¦ null ¦ ''", optional=True)},
    "web_search": {"query": TEXT, "max_results": _COUNT},
    "session_search": {"query": _slot("budget", f"' ' ¦ {_ODD}"), "limit": _COUNT},
    "todo": {"action": _slot("list ¦ add ¦ ' Set' ¦ clear", "create ¦ done ¦ complete ¦ '' ¦ null"),
             "items": TEXT._replace(optional=True)},
    "create_goal": {"title": TEXT, "level": _slot("daily ¦ weekly", "yearly ¦ Daily ¦ '' ¦ null", optional=True),
                    "domain": _slot("health ¦ growth", "work ¦ Health ¦ null", optional=True),
                    "due_date": _slot("'2026-06-30' ¦ '2026-06-30T09:00Z' ¦ '20260630'", "2026-06-30 ¦ tomorrow ¦ "
                                      "30/06/2026 ¦ '2026-02-30' ¦ '2026-6-3' ¦ null ¦ ''", optional=True)},
    "get_goals": {"status": _slot("active ¦ ''", "done ¦ null ¦ [active]", optional=True)},
    "manage_scheduled_job": {"action": _slot("create", "add ¦ pause ¦ null"), "content": TEXT, "urgency": _COUNT,
                             "cron": _slot("'0 9 * * *' ¦ '*/5 * * * mon-fri'", "every day ¦ '@daily' ¦ '0 25 * * *' ¦ "
                                           "'0 9 * * 7' ¦ '0 0 9 * * *' ¦ ''"),
                             "target_type": _slot("message ¦ deliver_message", "reminder ¦ workflow ¦ ''")},
    "source_capabilities": {"focus": _slot("all ¦ Typed ¦ ''", "everything ¦ null", optional=True)},
    "list_processes": {},
}
# fmt: on
_WEIGHTS = [4 if name in ("read_file", "write_file", "fill_template", "run_command") else 1 for name in TOOLS]
_TYPES = {str: "string", int: "integer", dict: "object"}
_CARELESS_PATHS = ("steps", "inputs", "steps.s0", "steps.s0.arguments", "steps.s0.result.title", "steps.s0.output",
                   "steps.s3.result", "s0.result", "topic", "last_result.text", "last_result | upper", " ")  # fmt: skip


class Draft:
    """One workflow, and calls of it whose arguments suit the places where they are used."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._care = self._random.choice((0.0, 0.08, 0.15, 0.25))
        self._inputs: dict[str, str] = {}
        self._given: dict[str, object] = {}
        self._least: dict[str, object] = {}
        self.tools = self._random.choices(list(TOOLS), _WEIGHTS, k=self._random.randint(1, 3))
        steps = [line for index, tool in enumerate(self.tools) for line in self._step(index, tool)]
        inputs = [f"  {name}: {spec}" for name, spec in self._inputs.items()] or ["  {}"]
        head = ["name: demo", "description: Demo", f"requires: {{tools: [{', '.join(dict.fromkeys(self.tools))}]}}"]
        result = [f"result: {self._template(len(self.tools))}"] if self._random.random() < 0.5 else []
        self.text = "\n".join(["---", *head, "inputs:", *inputs, "steps:", *steps, *result, "---", ""])
        calls = [(self._given, False), (self._least, False), (self._least, True)]
        self.calls: list[dict[str, Any]] = [{"inputs": inputs, "direct": direct} for inputs, direct in calls]

    def _slips(self, share: float = 1.0) -> bool:
        return self._random.random() < self._care * share

    def _step(self, index: int, tool: str) -> list[str]:
        slots = [(key, slot) for key, slot in TOOLS[tool].items() if not slot.optional or self._random.random() < 0.5]
        slots = [(key[:-1] if self._slips(0.1) else key, slot) for key, slot in slots if not self._slips(0.1)]
        arguments = [f"      {key}: {self._value(index, slot)}" for key, slot in slots]
        if self._slips(0.2):
            arguments.append("      note: mine")
        continues = ["    continue_on_error: true"] if self._random.random() < 0.06 else []
        return [f"  - id: s{index}", f"    tool: {tool}", *continues, "    arguments:", *(arguments or ["      {}"])]

    def _value(self, index: int, slot: Slot) -> str:
        draw = self._random.random()
        if draw < 0.25:
            return f'"{{{{ {self._random.choice(("", "inputs."))}{self._input(slot)} }}}}"'
        if draw < 0.6 and slot.sound == TEXT.sound:
            return self._template(index)
        return self._literal(slot)

    def _literal(self, slot: Slot) -> str:
        return self._random.choice(slot.careless if self._slips() else slot.sound)

    def _template(self, index: int) -> str:
        if self._slips():
            path = self._random.choice(_CARELESS_PATHS)
        elif index and self._random.random() < 0.6:
            path = self._random.choice(("last_result", f"steps.s{index - 1}.result", "steps.s0.tool"))
        else:
            path = self._input(self._random.choice((TEXT, TEXT, _COUNT, TOOLS["fill_template"]["variables"])))
        return json.dumps(self._random.choice(("{{ %s }}", "About {{%s}}.", "# Notes\n{{ %s }}\n")) % path)

    def _input(self, slot: Slot) -> str:
        name = f"in{len(self._inputs)}"
        if self._slips(0.1):
            name = next(
                (
                    each
                    for each in ("steps", "self", "inputs")
                    if each not in self._inputs and self._random.random() < 0.5
                ),
                name,
            )
        value = self._given[name] = yaml.safe_load(self._random.choice(slot.sound))
        spec = [f"type: {_TYPES[type(value)]}"]
        if self._random.random() < 0.5:
            spec += [f"default: {self._literal(slot)}"]
            spec += [] if self._slips() else ["required: false"]
        elif self._slips():
            spec.append("required: false")
        else:
            self._least[name] = value
        self._inputs[name] = "".join(f"\n    {line}" for line in spec)
        return name
