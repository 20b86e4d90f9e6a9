"""The actions on the package's MCP servers."""

import json
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

import pytest

from seraph_conformance.amadeus_mcp.cost import ESTIMATE_NOTE, describe_cost
from seraph_conformance.amadeus_mcp.driver import ErrorResponse, McpServers, ServerFailure
from seraph_conformance.amadeus_mcp.installation import McpInstallation
from seraph_conformance.amadeus_mcp.target import parse_arguments, target_of
from seraph_conformance.amadeus_protocol.wire import as_array, as_object
from seraph_conformance.mcp.client import Json
from seraph_conformance.try_command.trial import Trial, TrialFailure


def tools(trial: Trial) -> None:
    with _running(trial) as package:
        for server in package.servers.values():
            listed = list(server.tools().values())
            for tool in listed:
                trial.show(f"{_signature(tool)}\n{textwrap.indent(str(tool.get('description') or ''), '    ')}".strip())
            trial.show(f"`{server.id}`: {describe_cost(listed)}")
        trial.show(ESTIMATE_NOTE)


def call(trial: Trial) -> None:
    try:
        arguments = parse_arguments(trial.arguments.arguments)
    except ValueError as error:
        raise pytest.UsageError(str(error)) from None
    with _running(trial) as package:
        result = package.call(trial.arguments.tool, **arguments)
    if result.is_error:
        raise TrialFailure(f"`{trial.arguments.tool}` reported an error: {result.text}")
    for part in result.content:
        trial.show(part["text"] if part["type"] == "text" else f"({part['type']} content, not shown)")
    if result.structured is not None:
        trial.show(f"structuredContent: {json.dumps(result.structured, ensure_ascii=False)}")


def _signature(tool: Json) -> str:
    """Such as `search(query, limit?)`, where `?` marks what may be left out."""
    schema = as_object(tool.get("inputSchema"))
    required = as_array(schema.get("required"))
    names = [name if name in required else f"{name}?" for name in as_object(schema.get("properties"))]
    return f"{tool['name']}({', '.join(names)})"


@contextmanager
def _running(trial: Trial) -> Iterator[McpServers]:
    """What the servers wrote to stderr is shown afterwards, since that is where a traceback is."""
    target = target_of(trial.config)
    package = McpServers(McpInstallation(target, trial.workspace), trial.evidence, trial.data_folder(target.package))
    failure = ""
    try:
        yield package
    except (ErrorResponse, ServerFailure) as error:
        failure = str(error)
    finally:
        package.stop()
        for server in package.servers.values():
            trial.show_log(server.stderr, unless_in=failure)
    if failure:
        raise TrialFailure(failure)
