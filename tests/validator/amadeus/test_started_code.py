"""The code that a Host starts is read, not run: it must compile, and its imports must be satisfied."""

import subprocess
import sys

import pytest

from seraph_conformance.amadeus_runner import reference
from tests.validator.amadeus.builders import (
    INFO,
    METADATA,
    PYTHON,
    WITH_RUNNER,
    findings,
    folder,
    only,
    stdio,
    verdicts,
    wheel,
)
from tests.validator.packages import write_files

MISSING, UNDECLARED, SYNTAX = "missing-module", "undeclared-import", "python-syntax"
BESIDE = {"notes/__init__.py": "", "notes/util.py": "def tidy(): ...\n", "notes/space/part.py": "from .. import util\n"}
TAKES_N = "from notes import N\n"


def server(root, code, members=None, requires=(), args=("-m", "notes.serve"), **keys):
    metadata = METADATA + "".join(f"Requires-Dist: {line}\n" for line in requires)
    own = BESIDE | {"notes/serve.py": code, f"{INFO}/METADATA": metadata} | (members or {})
    return wheel(root, own, **{"runtime": PYTHON, "contributes": stdio(args=list(args))} | keys)


# Code whose verdict does not depend on the system, so that Python itself can confirm it.
RUNNABLE = [
    ("import json, os.path\nfrom xml.dom import minidom\n", {}, None),
    ("from . import util\nfrom .util import tidy\nimport notes.space.part\nfrom notes.space import part\n", {}, None),
    ("try:\n    import absent\nexcept (OSError, ImportError):\n    pass\n", {}, None),
    ("import contextlib\nwith contextlib.suppress(ImportError):\n    import absent\n", {}, None),
    ("from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import absent\ndef f():\n    import absent\n", {}, None),
    ("from . import util\n", {"notes/util.py": "if __name__ == '__main__':\n    import absent\n"}, None),
    ("from . import util\n", {"notes/util.py": "from . import serve\n", "notes/unused.py": "def broken(\n"}, None),
    ("from . import util\n", {"notes/__init__.py": "util = 1\n", "notes/util.py": "import absent\n"}, None),
    ("from . import made\n", {"notes/__init__.py": "def __getattr__(name): return name\n"}, None),
    ("import helper\n", {"helper.py": ""}, None),
    ("import sys\nsys.path.append(__file__[:-8] + 'space')\nimport own\n", {"notes/space/own.py": ""}, None),
    (b"# coding: latin-1\r\nlen('caf\xe9')\r\n", {}, None),
    ("\ufefflen('\\d')\n", {}, None),
    ("def main():\n    if main:\n        return\n    import absent\nmain()\n", {}, None),
    ("def main():\n    import absent\n    yield\nmain()\n", {}, None),
    ("import sys\ntry:\n    import absent\nexcept ImportError:\n    sys.exit(print())\n", {}, None),
    ("from .util import x, __doc__\n", {"notes/util.py": "def f():\n    global x\n    x = 1\nf()\n"}, None),
    ("from . import N\n", {"notes/__init__.py": "N = 1\nfrom . import util\n", "notes/util.py": TAKES_N}, None),
    ("", {"notes/__init__.py": "def f():\n    from . import util\nN = 1\nf()\n", "notes/util.py": TAKES_N}, None),
    ("", {"notes/__init__.py": "from . import util\nN = 1\n", "notes/util.py": TAKES_N}, f"warning {MISSING}"),
    ("import asyncio\nasync def main():\n    import absent\nasyncio.run(main())\n", {}, UNDECLARED),
    ("def main():\n    import absent\nif __name__ == '__main__':\n    raise SystemExit(main())\n", {}, UNDECLARED),
    ("try:\n    import absent\nexcept ImportError:\n    print('Install it')\n    raise\n", {}, UNDECLARED),
    ("from . import __version__\n", {}, MISSING),
    ("from .util import x\n", {"notes/util.py": "x: int\ndef f():\n    x = 1\n"}, MISSING),
    ("from .util import x\n", {"notes/util.py": "import typing\nif typing.TYPE_CHECKING:\n    x = 1\n"}, MISSING),
    ("import absent\n", {}, UNDECLARED),
    ("import util\n", {}, UNDECLARED),
    ("try:\n    import absent\nexcept KeyError:\n    pass\n", {}, UNDECLARED),
    ("if __name__ == '__main__':\n    import absent\n", {}, UNDECLARED),
    ("from .space import part\n", {"notes/util.py": "class A:\n    import absent\n"}, UNDECLARED),
    ("", {"notes/__init__.py": "import absent\n"}, UNDECLARED),
    ("from . import voice\n", {}, MISSING),
    ("", {"notes/__init__.py": "from . import voice\n"}, MISSING),
    ("import notes.space.absent\n", {}, MISSING),
    ("from .util import sweep\n", {}, MISSING),
    ("from .. import util\n", {}, MISSING),
    ("def main()\n    print(f'{main:#x}')\n", {}, SYNTAX),
    ("await main()\n", {}, SYNTAX),
    ("from .util import tidy\n", {"notes/util.py": "print 'tidy'\n"}, SYNTAX),
    (b"name = 'caf\xe9'\n", {}, SYNTAX),
]


@pytest.mark.fires("missing-module", "undeclared-import", "python-syntax")
def test_code_gets_one_error_exactly_where_python_fails_to_run_it(tmp_path):
    ours, pythons = [], []
    for index, (code, members, _) in enumerate(RUNNABLE):
        path = server(tmp_path / str(index), code, members)
        ours.append(verdicts(path))
        site = write_files(path.parent / "site", BESIDE | {"notes/serve.py": code} | members)
        done = subprocess.run([sys.executable, "-S", "-B", "-m", "notes.serve"], cwd=site, capture_output=True)
        pythons.append(done.returncode == 0)
    assert ours == [[rule] if rule else [] for _, _, rule in RUNNABLE]
    assert pythons == [rule is None for _, _, rule in RUNNABLE]


@pytest.mark.parametrize(
    ("module", "requires", "expected"),
    [
        ("amadeus_extension", [], []),
        ("tomllib, audioop, winreg", [], []),
        ("distutils", [], [UNDECLARED]),
        ("distutils", ["setuptools"], []),
        ("fcntl", [], [f"warning {UNDECLARED}"]),
        ("yaml", ["PyYAML"], []),
        ("cv2", ["opencv-python-headless"], []),
        ("helper", ["helper @ file:///home/me/helper"], ["warning wheel-dependency"]),
        ("edge_tts", ["Edge.TTS>=6"], []),
        ("mcp, pydantic", ["mcp"], []),
        ("speech", ["an-obscure-distribution"], []),
        ("requests", ["httpx"], [f"warning {UNDECLARED}"]),
        ("obscure, other", ["obscure"], [f"warning {UNDECLARED}"]),
        ("httpx", ["amadeus-extension-sdk", 'httpx; extra == "web"'], [UNDECLARED]),
        ("httpx", ['httpx; sys_platform == "linux"'], [UNDECLARED]),
    ],
)
def test_imports_are_judged_by_the_hosts_library_and_the_dependencies(module, requires, expected, tmp_path):
    assert verdicts(server(tmp_path, f"import {module}\n", requires=requires)) == expected


def test_the_classes_of_the_handler_api_are_known(tmp_path):
    assert verdicts(server(tmp_path, f"from amadeus_extension import runner, {', '.join(reference.__all__)}\n")) == []
    assert "`Extension`" in only(server(tmp_path, "from amadeus_extension import Extention\n")).hint


def test_a_module_after_joined_flags_is_not_masked_as_a_secret(tmp_path):
    assert "`notes.absent`" in only(server(tmp_path, "", args=["-um", "notes.absent"])).message


def test_a_server_with_a_search_path_of_its_own(tmp_path):
    for module in ("serve", "notes.serve"):
        contributes = stdio(args=["-m", module], env={"PYTHONPATH": "${package}"})
        assert verdicts(server(tmp_path, "import util\n", contributes=contributes)) == []


def test_a_compiled_module_may_hold_anything(tmp_path):
    code = "from .fast import run\nfrom .fast.inner import more\n"
    assert verdicts(server(tmp_path, code, {"notes/fast.cp312-win_amd64.pyd": ""})) == []


def test_a_module_that_windows_lacks(tmp_path):
    assert verdicts(server(tmp_path, "import fcntl\n"), "amadeus-host") == [UNDECLARED]
    engines = {"amadeus_host_api": ">=0.1", "platforms": ["linux"]}
    assert verdicts(server(tmp_path, "import fcntl\n", engines=engines)) == []


@pytest.mark.parametrize(
    "code",
    [
        "type Pair = tuple[int, int]",
        "def first[T](items: list[T]): ...",
        "try: ...\nexcept* OSError: ...",
        'print(f"{row["name"]}")',
        "print(f\"{'\\n'.join(rows)}\")",
        'print(f"{\n    name\n}")',
        'print(t"{name}")',
    ],
)
def test_newer_syntax_is_no_error(code, tmp_path):
    assert not [finding for finding in findings(server(tmp_path, code)) if finding.severity == "error"]


@pytest.mark.parametrize(
    ("args", "code", "expected"),
    [
        (["${package}/serve.py"], "import util\nimport notes.util\n", []),
        (["-I", "${package}/serve.py"], "import util\n", [UNDECLARED]),
        (["${package}/serve.py"], "from . import util\n", [MISSING]),
        (["-X", "utf8", "-um", "notes.serve"], "import absent\n", [UNDECLARED]),
        (["-mnotes.serve"], "import absent\n", [UNDECLARED]),
        (["-m", "notes"], "", [MISSING]),
        (["-m", "ntoes"], "", [MISSING]),
        (["-m", "notes/serve.py"], "", [MISSING]),
        (["${package}/gone.py"], "", ["missing-file"]),
        (["${package}/serve.py", "${package}/gone.txt"], "print()", ["warning missing-file"]),
        (["-m", "http.server"], "", []),
    ],
)
def test_each_way_to_start_a_server(args, code, expected, tmp_path):
    assert verdicts(server(tmp_path, code, args=args)) == expected


@pytest.mark.parametrize(
    ("code", "words"), [(None, "not in the package"), ("app = 1  # the extension\n", "not define")]
)
def test_an_entry_that_is_not_there(code, words, tmp_path):
    finding = only(wheel(tmp_path, {"notes/__init__.py": code}, **WITH_RUNNER))
    assert (finding.rule, finding.severity) == (MISSING, "error")
    assert words in finding.message


def test_a_folder_does_not_say_what_its_environment_will_hold(tmp_path):
    code = "import httpx\nfrom notes import util\n  \nfrom .voice import extension\n"
    finding = only(folder(tmp_path / "notes", {"__init__.py": code, "util.py": ""}, **WITH_RUNNER))
    assert (finding.rule, finding.severity, finding.line) == (MISSING, "warning", 4)


@pytest.mark.parametrize(
    "code", ["#" * 2**20 + "\nimport absent\n", "x = " + "-" * 100_000 + "1\n"], ids=["long", "deep"]
)
def test_code_beyond_the_limits_is_said_to_be_unchecked(code, tmp_path):
    assert verdicts(server(tmp_path, code)) == ["note not-checked"]
