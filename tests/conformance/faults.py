"""How a fault is put into a sound implementation, to prove that the check of a requirement can fail.

    fault = Fault("HOST-29", "never-cancels", "$/cancel", [skips(Job, "cancel")])
    with fault.applied():
        run = run_conformance("--amadeus-host=reference", *fault.arguments)
    assert_caught(fault, run)

Where the implementation is a child process, pass it `fault.id`, and let it run inside `by_id(FAULTS)[id].applied()`.
This module needs only the standard library, so that such a child starts quickly.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Patch:
    """Calls `wrapper(original, *arguments)` in place of the function, method or property `name` of `owner`.

    The owner is a module, a class or an object. On a class, a method's arguments begin with `self`. A function that
    a module defines is also replaced where the other modules of its package have imported it by name.
    """

    owner: object
    name: str
    wrapper: Callable

    @contextmanager
    def applied(self):
        declared, original = inspect.getattr_static(self.owner, self.name), getattr(self.owner, self.name)
        if isinstance(declared, property):
            original = declared.fget

        def patched(*arguments, **options):
            return self.wrapper(original, *arguments, **options)

        replacement = patched
        if isinstance(declared, property):
            replacement = property(patched)
        elif inspect.isclass(self.owner) and isinstance(declared, staticmethod | classmethod):
            replacement = staticmethod(patched)
        patched.__module__ = getattr(original, "__module__", None)  # So that a second patch finds the same importers.
        is_own = self.name in vars(self.owner)
        self._replace(declared, replacement)
        try:
            yield
        finally:
            self._replace(replacement, declared)  # Also in the modules that were imported meanwhile.
            if not is_own:
                delattr(self.owner, self.name)

    def _replace(self, old, new):
        setattr(self.owner, self.name, new)
        if inspect.ismodule(self.owner) and getattr(old, "__module__", None) == self.owner.__name__:
            package = f"{self.owner.__package__ or self.owner.__name__}."
            for name, module in list(sys.modules.items()):
                if f"{name}.".startswith(package) and vars(module).get(self.name) is old:
                    setattr(module, self.name, new)


def instead(owner, name, action):
    """Call `action(*arguments)`, and not the original."""
    return Patch(owner, name, lambda original, *arguments, **options: action(*arguments, **options))


def skips(owner, name, result=None):
    """Do nothing, and return `result`."""
    return Patch(owner, name, lambda *arguments, **options: result)


def before(owner, name, action):
    """Call `action(*arguments)`, and then the original."""

    def wrapper(original, *arguments, **options):
        action(*arguments, **options)
        return original(*arguments, **options)

    return Patch(owner, name, wrapper)


def after(owner, name, action):
    """Call the original, and then `action(*arguments)`."""

    def wrapper(original, *arguments, **options):
        result = original(*arguments, **options)
        action(*arguments, **options)
        return result

    return Patch(owner, name, wrapper)


def returns(owner, name, change):
    """Pass the original's result through `change`."""
    return Patch(owner, name, lambda original, *arguments, **options: change(original(*arguments, **options)))


def takes(owner, name, change):
    """Pass the last positional argument through `change`."""

    def wrapper(original, *arguments, **options):
        return original(*arguments[:-1], change(arguments[-1]), **options)

    return Patch(owner, name, wrapper)


@contextmanager
def applied(patches):
    """Keep these patches in force for the length of a `with` block."""
    with ExitStack() as stack:
        for patch in patches:
            stack.enter_context(patch.applied())
        yield


@dataclass(frozen=True)
class Fault:
    """One way to break a requirement."""

    requirement: str
    name: str
    reason: str
    """Text that the failure must contain, which shows that the check failed for this fault and not for another."""
    patches: Sequence[Patch]
    options: Sequence[str] = ()
    """Further options for the run. A `-k` here replaces the usual one, to pick one of the requirement's tests."""

    @property
    def id(self):
        return f"{self.requirement}-{self.name}"

    @property
    def arguments(self):
        """What to give pytest, besides the target."""
        return ("--conformance-strict", "-k", self.requirement, *self.options)

    def applied(self):
        return applied(self.patches)


def by_id(faults):
    found = {fault.id: fault for fault in faults}
    assert len(found) == len(faults), "Two faults have the same id."
    return found


def assert_caught(fault, run):
    """Assert that `run`, from the `run_conformance` fixture, failed the fault's requirement for the fault's reason."""
    assert fault.reason, f"{fault.id} gives no reason."
    assert fault.requirement in run.ids("failed"), f"{fault.id} was not caught.\n{run.output}"
    checks = run.requirements[fault.requirement]["checks"]
    failures = "\n".join(check["detail"] for check in checks if check["outcome"] == "failed")
    assert fault.reason in failures, f"{fault.id} should fail with {fault.reason!r}, but failed with:\n{failures}"
    assert run.status == 1, run.output


def assert_every_requirement_has_a_fault(suite, faults):
    testable = {requirement.id for requirement in suite.requirements() if not requirement.untestable}
    broken = {fault.requirement for fault in faults}
    assert broken == testable, f"No fault for {sorted(testable - broken)}; no check for {sorted(broken - testable)}."
