"""A suite with no protocol, for testing the core. `--toy=WORDS` says how its imaginary target misbehaves."""

from seraph_conformance.core import Suite, hooks

SUITE = Suite(
    name="toy",
    title="Toy host",
    usage="--toy=WORDS",
    checks=["tests.conformance.core.toy.approvals", "tests.conformance.core.toy.validation"],
    fixtures=["tests.conformance.core.toy.fixtures"],
    add_options=lambda parser: parser.addoption("--toy"),
    target=lambda config: config.getoption("--toy"),
    is_met=lambda config, need: need.name in config.getoption("--toy"),
)


def pytest_addoption(parser, pluginmanager):
    hooks.install([SUITE], parser, pluginmanager)
