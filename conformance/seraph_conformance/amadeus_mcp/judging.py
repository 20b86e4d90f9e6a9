"""What checks are written with: one verdict from the visits to all of a package's servers."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from seraph_conformance.amadeus_mcp.options import PREFIX
from seraph_conformance.amadeus_mcp.session import WireRule
from seraph_conformance.amadeus_mcp.target import McpTarget
from seraph_conformance.amadeus_mcp.visit import Step, Visit
from seraph_conformance.core import Evidence, Exchange, skip
from seraph_conformance.mcp.client import Json
from seraph_conformance.mcp.http import HttpStatusError
from seraph_conformance.mcp.protocol import ErrorResponse

T = TypeVar("T")


class NotChecked(Exception):
    """The requirement applies to this server, and there is no evidence."""


class DoesNotApply(Exception):
    """The server has nothing that the requirement is about."""


class Judge:
    """A requirement passes if it holds on every server to which it applies, and there is one."""

    def __init__(self, target: McpTarget, visits: Sequence[Visit], evidence: Evidence) -> None:
        self.target, self.visits, self.evidence = target, visits, evidence

    def each_server(
        self, check: Callable[[Visit], None], *, stdio_only: bool = False, even_if_broken: bool = False
    ) -> None:
        """`check` fails with an assertion whose message continues after the server's id."""
        servers = [server for server in self.target.servers if not (stdio_only and server.is_remote)]
        unchecked = [reason for server in servers if (reason := self.target.why_not_contacted(server))]
        failures, passed, inapplicable = [], 0, "the package has no stdio server"
        for visit in (visit for visit in self.visits if visit.server in servers):
            try:
                if visit.start_failure and not even_if_broken:
                    raise NotChecked("did not start: see MCPS-01")
                check(visit)
                passed += 1
            except AssertionError as failure:
                failures.append(f"`{visit.server.id}`: " + str(failure).partition("\nassert ")[0])
            except NotChecked as reason:
                unchecked.append(f"`{visit.server.id}` {reason}")
            except DoesNotApply as reason:
                inapplicable = f"`{visit.server.id}` {reason}"
        if failures:
            raise AssertionError("\n".join(failures))
        if unchecked and passed:
            unchecked.append(f"it holds on the rest, which {PREFIX}-server=ID can test alone")
        if unchecked or not passed:
            skip("; ".join(unchecked) or inapplicable)

    def show(self, step: Step[Any]) -> None:
        """Have a failure show the session of this step. Raises `NotChecked` if the step was never tried."""
        if step.session is None:
            raise NotChecked("could not be started again: see MCPS-05")
        self.evidence.add_source(step.session.exchanges)

    def value_of(self, step: Step[T]) -> T | None:
        """Asserts that the step succeeded."""
        self.show(step)
        if step.error:
            raise AssertionError(step.explanation)
        return step.value

    def was_refused(self, step: Step[Any]) -> bool:
        """Whether the step was answered with an error. Asserts that it was answered."""
        error = step.error
        if isinstance(error, ErrorResponse) or (isinstance(error, HttpStatusError) and error.status in (400, 404, 405)):
            return True
        self.value_of(step)
        return False

    def tools_of(self, visit: Visit) -> list[Json]:
        if visit.listing.error and visit.declares_tools:
            raise NotChecked("did not list its tools: see MCPS-10")
        if not visit.tools:
            raise DoesNotApply("has no tools")
        return visit.tools

    def assert_kept(self, visit: Visit, rule: WireRule, advice: str = "") -> None:
        for session in visit.sessions:
            if violation := session.violations.get(rule):
                self.evidence.add(Exchange(f"The output of {visit.server.id}", received=violation.output))
                raise AssertionError(f"{violation.message} {advice}".strip())
