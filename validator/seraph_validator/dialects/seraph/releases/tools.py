"""Seraph's tools: what each is for, the boundaries it crosses, its parameters and what it refuses.

This table feeds the checks, the dry run, `explain`, the editor's schema and docs/seraph-tools.md.
"""

from typing import Any

from seraph_validator.dialects.ratings import Risk
from seraph_validator.dialects.seraph.releases.signatures import Parameter, Refuses, Tool


def _tool(purpose: str, risk: Risk, boundaries: str, /, **parameters: Parameter) -> Tool:
    return Tool(purpose, risk, tuple(boundaries.split()), parameters)


def _needs(purpose: str, example: object, **more: Any) -> Parameter:
    return Parameter(purpose, required=True, example=example, **more)


def _choice(purpose: str, values: str, refuses: Refuses | None, **more: Any) -> Parameter:
    return Parameter(purpose, values=tuple(values.split()), refuses=refuses, **more)


def _action(values: str, example: str, **more: Any) -> Parameter:
    return _choice("What to do", values, "text", folds_case=True, example=example, **more)


# fmt: off
_LEVELS = "vision annual quarterly monthly weekly daily"
_DOMAINS = "health productivity influence performance growth"
_STATUSES = "active completed paused abandoned"
_CAPTURES = "extract html screenshot"
_WORKFLOW_JOBS = ("workflow", "run_workflow")
_JOB_EDITS = ("create", "update")

_FILE = _needs("The file", "notes/today.md", forms=("workspace path", "no secret name"), refuses="raises",
               other_types="raises")
_PATCH = {
    "file_path": _FILE._replace(other_types="text"),
    "old_text": _needs("Text that occurs in the file exactly once", "draft", forms=("not empty",), refuses="raises"),
    "new_text": _needs("What takes its place", "final", other_types="text"),
    "expected_occurrences": Parameter("How often `old_text` occurs", "integer", default=1, forms=("exactly one",),
                                      refuses="raises"),
}
_PROCESS = {
    "command": _choice("The program alone, without arguments. There is no shell",
                       "pwd ls find cat head tail wc grep rg sed git python python3 uv pytest npm node", "text",
                       required=True, example="git", folds_case=True, forms=("program",)),
    "args_json": Parameter("Its arguments", example='["log", "--oneline"]',
                           forms=("program arguments", "no secret argument", "no find action"), refuses="raises",
                           blank_is_absent=True),
    "cwd": Parameter("Where it runs", forms=("workspace folder",), refuses="text", blank_is_absent=True),
}
_PROCESS_ID = _needs("The id that `start_process` reported", "4f2a", forms=("not blank",), refuses="text")
_SECRET_KEY = _needs("The secret's name in the vault", "tracker")
_SOURCE = Parameter("The adapter to use, if not the best one")
_TARGET = Parameter("What to change, such as `owner/repo#7`")
_REVIEW = {
    "intent": _choice("The kind of review", "daily_review progress_review goal_alignment", "text", required=True,
                      example="daily_review", folds_case=True, other_types="raises"),
    "focus": Parameter("A project or topic"),
    "goal_context": Parameter("Goals to compare the evidence with"),
    "time_window": Parameter("The period, in words"),
    "source": _SOURCE,
}

TOOLS = {
    "apply_workspace_patch": _tool(
        "Replaces one piece of text in a workspace file.", "medium", "workspace_read workspace_write", **_PATCH,
        expected_before_sha256=Parameter("The hash that the file must have beforehand", forms=("sha256",),
                                         refuses="raises")),
    "browse_webpage": _tool(
        "Opens a web page in a browser, and returns its text, HTML or picture.", "low", "external_read",
        url=_needs("The page", "https://example.com", forms=("web address",), refuses="text", other_types="raises"),
        action=_choice("What to return", _CAPTURES, "text", default="extract", other_types="text")),
    "browser_session": _tool(
        "Keeps pages open during a chat, to read them again.", "low", "external_read",
        action=_action("providers open list read snapshot close", "list", default="list", other_types="raises"),
        url=Parameter("The page to open", forms=("web address",), refuses="text", needed_for=("open",),
                      read_for=("open",)),
        session_id=Parameter("An open session", needed_for=("snapshot", "close")),
        ref=Parameter("A snapshot to read"),
        provider=Parameter("A browser provider, if not the active one"),
        capture=_choice("What to keep of a page", _CAPTURES, "text", default="extract", folds_case=True,
                        other_types="raises")),
    "clarify": _tool(
        "Stops to ask the user a question. A workflow never gets the answer.", "low", "conversation",
        question=_needs("What to ask", "Which project?"),
        reason=Parameter("Why it matters"),
        options=Parameter("Answers to offer, separated by commas"),
    )._replace(always_raises="ClarificationRequired"),
    "collect_source_evidence": _tool(
        "Gathers search results, pages or work items from a connected source.", "low", "external_read",
        contract=_needs("The kind of evidence", "source_discovery.read"), source=_SOURCE,
        query=Parameter("What to search for", example="release notes"), url=Parameter("The page to read"),
        ref=Parameter("A browser snapshot"), session_id=Parameter("A browser session"),
        owner_session_id=Parameter("The chat that owns that session"),
        max_results=Parameter("The most items to return", "integer", default=5)),
    "create_goal": _tool(
        "Adds a goal to the user's goals.", "medium", "guardian_state_write",
        title=_needs("The goal", "Write the report"),
        level=_choice("Its time span", _LEVELS, "raises", default="daily", other_types="raises"),
        domain=_choice("Its area of life", _DOMAINS, "raises", default="productivity", other_types="raises"),
        parent_id=Parameter("The goal that it belongs to"),
        description=Parameter("More about it"),
        due_date=Parameter("When it is due", forms=("iso date",), refuses="raises", blank_is_absent=True,
                           other_types="raises")),
    "delegate_task": _tool(
        "Hands a task to a specialist agent, and returns its answer.", "low", "delegation",
        task=_needs("What to do", "Summarise today's notes"),
        specialist=Parameter("Who does it, such as `research` or `files`"),
    )._replace(only_while="delegation is switched on, and by default it is off"),
    "delete_secret": _tool(
        "Removes a secret from the vault.", "high", "secret_management", key=_SECRET_KEY,
    )._replace(workflow_risk="medium"),
    "execute_code": _tool(
        "Runs Python in a sandbox that has no network, and returns what it prints.", "high", "sandbox_execution",
        code=_needs("The program", "print(6 * 7)"),
        language=_choice("Its language", "python", "text", default="python", other_types="text"),
    )._replace(workflow_risk="high"),
    "execute_source_mutation": _tool(
        "Makes a change in a connected source, such as a comment on a work item.", "high",
        "external_mcp authenticated_external_source connector_mutation",
        contract=_needs("The kind of thing to change", "work_items.write"),
        action_kind=_needs("The kind of change", "comment"), source=_SOURCE, target_reference=_TARGET,
        payload_json=Parameter("The change's fields", forms=("json object",), refuses="text", blank_is_absent=True)),
    "fill_template": _tool(
        "Fills the `{name}` fields of a text, as Python's `format_map` does.", "low", "local_compute",
        template=_needs("The text", "Hello, {name}", forms=("format string",), refuses="text", other_types="text"),
        variables=_needs("A value for each name", {"name": "Ada"}, type="object")),
    "get_goal_progress": _tool("Sums up progress on the user's goals, by area of life.", "low", "guardian_state_read"),
    "get_goals": _tool(
        "Lists the user's goals.", "low", "guardian_state_read",
        level=_choice("Only of this time span", _LEVELS, None, blank_is_absent=True),
        domain=_choice("Only in this area of life", _DOMAINS, None, blank_is_absent=True),
        status=_choice("Only in this state", _STATUSES, None, default="active", blank_is_absent=True)),
    "get_scheduled_jobs": _tool(
        "Lists the jobs that this chat has scheduled.", "low", "automation_state",
        limit=Parameter("The most jobs to list", "integer", default=20, other_types="raises"),
        include_disabled=Parameter("Whether to list paused jobs", "boolean", default=True)),
    "get_secret": _tool(
        "Says whether a secret exists. It never returns the value.", "high", "secret_ref_migration", key=_SECRET_KEY,
    )._replace(workflow_risk="high"),
    "get_secret_ref": _tool(
        "Returns a `secret://` reference, which only an MCP tool can receive.", "high", "secret_injection",
        key=_SECRET_KEY,
        tool_name=Parameter("The tool that will receive it", example="mcp_tracker_search"),
        field_name=Parameter("The argument that will hold it", example="headers"),
        destination_url=Parameter("The address that it may be sent to", example="https://tracker.example.com"),
        purpose=Parameter("A label for the audit log", default="tool_credential_injection"),
        one_time=Parameter("Whether it works only once", "boolean", default=False)),
    "http_request": Tool(
        "Sends an HTTP request.", "low", ("external_read",), None,
        only_while="an MCP server supplies it, such as Seraph's optional `http-request`"),
    "list_processes": _tool(
        "Lists the background processes of this chat.", "high", "container_process_read session_process_partition",
    )._replace(ignores_unknown=True),
    "list_secrets": _tool("Lists the names of the secrets in the vault.", "low", "secret_management"),
    "manage_scheduled_job": _tool(
        "Creates, changes or removes a job that sends a message or runs a workflow on a schedule.", "medium",
        "automation_state",
        action=_action("create update delete pause resume", "create", required=True),
        job_id=Parameter("An existing job", needed_for=("update", "delete", "pause", "resume")),
        name=Parameter("What to call it"),
        cron=Parameter("When it runs", example="0 9 * * mon", forms=("cron",), refuses="text", blank_is_absent=True,
                       needed_for=("create",), read_for=_JOB_EDITS),
        timezone=Parameter("An IANA time zone. Without one, or for an unknown one, the user's is used"),
        target_type=_choice("What it does", "message deliver_message workflow run_workflow", "text", example="message",
                            folds_case=True, blank_is_absent=True, needed_for=("create",), read_for=_JOB_EDITS),
        content=Parameter("The message", example="Plan the week", needed_for=("message", "deliver_message")),
        intervention_type=Parameter("The kind of message", default="advisory"),
        urgency=Parameter("From 1 to 5", "integer", default=3, forms=("whole number",), refuses="text"),
        workflow_name=Parameter("The workflow", needed_for=_WORKFLOW_JOBS),
        workflow_args_json=Parameter("Its inputs", forms=("json object",), refuses="text", read_for=_WORKFLOW_JOBS),
        session_id=Parameter("The chat, which must be this one"),
    )._replace(ignores_unknown=True),
    "plan_source_mutation": _tool(
        "Describes a change to a connected source, without making it.", "low", "external_read",
        contract=_needs("The kind of thing to change", "work_items.write"), source=_SOURCE,
        action_kind=Parameter("The kind of change"), action_summary=Parameter("The change, in words"),
        target_reference=_TARGET,
        fields=Parameter("The fields that change, separated by commas", other_types="raises")),
    "plan_source_report": _tool(
        "Outlines a report from connected sources, and how to publish it.", "low", "external_read", **_REVIEW,
        target_reference=Parameter("Where to publish it"), publish_action_kind=Parameter("How to publish it"),
        publish_contract=Parameter("The kind of thing to publish")),
    "plan_source_review": _tool(
        "Lists the steps of a review, and which sources are ready for each.", "low", "external_read", **_REVIEW,
        url=Parameter("A public page to include")),
    "preview_workspace_patch": _tool(
        "Shows the diff of a replacement in a workspace file, without making it.", "low", "workspace_read", **_PATCH),
    "propose_capability_evolution": _tool(
        "Drafts a changed version of an installed contribution, for review.", "medium", "workspace_write local_compute",
        target_type=_choice("Its type", "skill runbook starter_pack prompt_pack", "raises", required=True,
                            example="skill"),
        source_path=_needs("Its file", "skills/review.md"),
        objective=Parameter("What to improve"),
        observations=Parameter("What went wrong, one to a line", other_types="raises")),
    "read_file": _tool("Returns the text of a workspace file.", "low", "workspace_read", file_path=_FILE),
    "read_process_output": _tool(
        "Returns the latest output of a background process.", "high",
        "container_process_read session_process_partition", process_id=_PROCESS_ID,
        max_chars=Parameter("How much to return", "integer", default=4000, forms=("whole number",), refuses="raises",
                            blank_is_absent=True),
    )._replace(ignores_unknown=True),
    "run_command": _tool(
        "Runs one permitted program in the workspace, and returns its output.", "high",
        "container_process_execution workspace_scoped_paths", **_PROCESS,
        timeout_seconds=Parameter("How long it may take, at most 120", "integer", default=30, forms=("whole number",),
                                  refuses="text"),
    )._replace(ignores_unknown=True),
    "session_search": _tool(
        "Searches the user's earlier chats.", "low", "conversation_history_read",
        query=_needs("What to look for", "budget", forms=("not blank",), refuses="text", other_types="raises"),
        limit=Parameter("The most chats to return, at most 10", "integer", default=5, other_types="raises")),
    "source_capabilities": _tool(
        "Lists the connected sources, and what each can do.", "low", "external_read",
        focus=Parameter("Which part to list", values=("all", "contracts", "typed", "untyped", "adapters", ""),
                        default="all", folds_case=True, refuses="text", other_types="raises")),
    "start_process": _tool(
        "Starts one permitted program in the background.", "high",
        "container_process_management background_execution session_process_partition", **_PROCESS,
    )._replace(ignores_unknown=True, always_asks=True),
    "stop_process": _tool(
        "Ends a background process.", "high", "container_process_management session_process_partition",
        process_id=_PROCESS_ID, force=Parameter("Whether to kill it at once", "boolean", default=False),
    )._replace(ignores_unknown=True),
    "store_secret": _tool(
        "Puts a secret into the vault.", "medium", "secret_management", key=_SECRET_KEY,
        value=_needs("The secret", "{{ value }}", other_types="raises", is_secret=True),
        description=Parameter("What it is for"),
    )._replace(workflow_risk="medium"),
    "todo": _tool(
        "Reads or changes this chat's to-do list.", "low", "conversation_state",
        action=_action("list set add complete reopen remove clear", "add", required=True),
        items=Parameter("Items, one to a line. `[x]` marks one as done", example="Read the report"),
        item_id=Parameter("An item's id, or its position from 1", needed_for=("complete", "reopen", "remove")),
    )._replace(ignores_unknown=True),
    "update_goal": _tool(
        "Changes a goal's state or title.", "medium", "guardian_state_write",
        goal_id=_needs("The id that `get_goals` lists", "3fa85f64"),
        status=_choice("Its new state", _STATUSES, "raises", example="completed", blank_is_absent=True),
        title=Parameter("Its new title"),
    )._replace(workflow_risk="medium"),
    "update_soul": _tool(
        "Rewrites one section of what Seraph remembers about the user.", "medium", "guardian_state_write",
        section=_needs("The section's heading", "Values"), content=_needs("Its new text", "Prefers short answers."),
    )._replace(workflow_risk="medium"),
    "view_soul": _tool("Returns what Seraph remembers about the user.", "low", "guardian_state_read"),
    "web_search": _tool(
        "Searches the web, and returns titles, addresses and excerpts.", "low", "external_read",
        query=_needs("What to search for", "tide tables"),
        max_results=Parameter("The most results to return", "integer", default=5)),
    "write_file": _tool(
        "Creates or replaces a workspace file, and its folders.", "medium", "workspace_write", file_path=_FILE,
        content=_needs("Its whole text", "Done.", other_types="raises", other_collections="text"),
    )._replace(workflow_risk="medium"),
}
# fmt: on
MCP_PREFIX = "mcp_"
MCP_TOOL = Tool("A tool of an MCP server.", "high", ("external_mcp",), None, workflow_risk="high")
UNKNOWN_TOOL = Tool("A tool that Seraph does not have.", "high", ("unknown",), None)
