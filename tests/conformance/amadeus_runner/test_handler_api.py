"""`import amadeus_extension` without the SDK, and never in place of it."""

import subprocess
import sys

from seraph_conformance.__main__ import main
from seraph_conformance.amadeus_protocol.launch import Interpreter, PrivateEnvironment

NAMES = "import amadeus_extension as it; print(hasattr(it, 'RequestContext'), hasattr(it, 'REAL'))"


def write_sdk(folder):
    (folder / "amadeus_extension").mkdir()
    (folder / "amadeus_extension/__init__.py").write_text("REAL = True")


def test_the_command_serves_an_environment_until_the_sdk_is_installed(tmp_path, capsys):
    environment = PrivateEnvironment.create(tmp_path / "environment")
    command = ["handler-api", f"--python={environment.python}"]

    def imported():
        return subprocess.run([environment.python, "-I", "-c", NAMES], capture_output=True, text=True).stdout.strip()

    assert (main(command), imported()) == (0, "True False")
    assert Interpreter.inspect(environment.python).sdk is None  # The suites do not take it for the SDK.
    write_sdk(environment.site_packages)
    assert imported() == "False True"
    main([*command, "--remove"])
    main(command)
    assert "Nothing to do" in capsys.readouterr().out
    assert [path.name for path in environment.site_packages.iterdir()] == ["amadeus_extension"]


def test_the_plugin_provides_it_only_when_it_is_absent(run_conformance, tmp_path, monkeypatch):
    (tmp_path / "test_own_handler.py").write_text(f"def test_names():\n    {NAMES}")

    def imported():
        output = run_conformance("-s", "test_own_handler.py", cwd=tmp_path, report=False).output
        for name in [name for name in sys.modules if name.startswith("amadeus_extension")]:
            del sys.modules[name]
        return output

    monkeypatch.syspath_prepend(tmp_path)
    assert "True False" in imported()
    write_sdk(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)  # It also empties the importers' caches.
    assert "False True" in imported()
