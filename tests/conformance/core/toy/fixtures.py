import pytest

from seraph_conformance.core import Exchange, TargetUnavailable

SECRET = 'pass"word/é-0123456789abcdefghijklmnopqrstuvwxyz'
MARKUP = "</pre><script>window.injected = 1</script><img src=x onerror='window.injected = 1'> | ``` [a](b)"
CONTROLS = "\x1b[2J\u202e\x00\ud800\n::error::forged\n##[error]forged"


@pytest.fixture
def toy(request, evidence):
    """The words that were given to `--toy`."""
    words = request.config.getoption("--toy").split(",")
    if "absent" in words:
        raise TargetUnavailable("Nothing answers at the toy's address.")
    evidence.conceal(SECRET)
    evidence.add(Exchange("POST /install", sent={"token": SECRET}, received=MARKUP + CONTROLS, time=0.25))
    yield words
    assert "dirty" not in words, "Something was left behind."
