"""Ways to change one method of the puppet."""

import functools
import threading
from typing import NamedTuple

from tests.conformance.amadeus_runner.puppet import Puppet


class Bend(NamedTuple):
    method: str
    replacement: object
    """Called as `replacement(puppet, original, *arguments)`."""


def returns(method, change):
    """Pass what `method` returns through `change`."""
    return Bend(method, lambda puppet, original, *arguments: change(original(*arguments)))


def takes(method, change):
    """Pass the last argument of `method` through `change`."""
    return Bend(method, lambda puppet, original, *arguments: original(*arguments[:-1], change(arguments[-1])))


def before(method, action):
    """Run `action(puppet, *arguments)` first."""
    return Bend(method, lambda puppet, original, *arguments: (action(puppet, *arguments), original(*arguments))[1])


def instead(method, action):
    return Bend(method, lambda puppet, original, *arguments: action(puppet, *arguments))


def after(method, action):
    return Bend(method, lambda puppet, original, *arguments: (original(*arguments), action(puppet, *arguments))[0])


def delayed(method, seconds):
    return Bend(method, lambda puppet, original, *arguments: threading.Timer(seconds, original, arguments).start())


def each_item(method, **members):
    return returns(method, lambda result: result | {"items": [item | members for item in result["items"]]})


def bent(bends):
    puppet = Puppet()
    for method, replacement in bends:
        setattr(puppet, method, functools.partial(replacement, puppet, getattr(puppet, method)))
    return puppet
