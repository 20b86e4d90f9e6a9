"""Seraph's tools: the boundaries that each crosses, its risk and its parameters."""

from typing import NamedTuple

from seraph_validator.dialects.ratings import Risk


class Parameter(NamedTuple):
    type: str
    required: bool


class Tool(NamedTuple):
    risk: Risk
    crosses: str
    """Its boundaries, separated by spaces."""
    signature: str | None
    """`name`, `optional?` or `name:type` for each parameter; None when a server defines them."""
    only_while: str = ""
    """For a tool that a host may lack: when it is there."""

    @property
    def boundaries(self) -> list[str]:
        return self.crosses.split()

    @property
    def parameters(self) -> dict[str, Parameter] | None:
        if self.signature is None:
            return None
        parts = (each.partition(":") for each in self.signature.split())
        return {name.rstrip("?"): Parameter(kind or "string", not name.endswith("?")) for name, _, kind in parts}


TOOLS = {
    "apply_workspace_patch": Tool(
        "medium",
        "workspace_read workspace_write",
        "file_path old_text new_text expected_occurrences?:integer expected_before_sha256?",
    ),
    "browse_webpage": Tool("low", "external_read", "url action?"),
    "browser_session": Tool("low", "external_read", "action? url? session_id? ref? provider? capture?"),
    "clarify": Tool("low", "conversation", "question reason? options?"),
    "collect_source_evidence": Tool(
        "low", "external_read", "contract source? query? url? ref? session_id? owner_session_id? max_results?:integer"
    ),
    "create_goal": Tool("medium", "guardian_state_write", "title level? domain? parent_id? description? due_date?"),
    "delegate_task": Tool(
        "low", "delegation", "task specialist?", "delegation is switched on, and by default it is off"
    ),
    "delete_secret": Tool("high", "secret_management", "key"),
    "execute_code": Tool("high", "sandbox_execution", "code language?"),
    "execute_source_mutation": Tool(
        "high",
        "external_mcp authenticated_external_source connector_mutation",
        "contract action_kind source? target_reference? payload_json?",
    ),
    "fill_template": Tool("low", "local_compute", "template variables:object"),
    "get_goal_progress": Tool("low", "guardian_state_read", ""),
    "get_goals": Tool("low", "guardian_state_read", "level? domain? status?"),
    "get_scheduled_jobs": Tool("low", "automation_state", "limit?:integer include_disabled?:boolean"),
    "get_secret": Tool("high", "secret_ref_migration", "key"),
    "get_secret_ref": Tool(
        "high", "secret_injection", "key tool_name? field_name? destination_url? purpose? one_time?:boolean"
    ),
    "http_request": Tool(
        "low", "external_read", None, "an MCP server supplies it, such as Seraph's optional `http-request`"
    ),
    "list_processes": Tool("high", "container_process_read session_process_partition", ""),
    "list_secrets": Tool("low", "secret_management", ""),
    "manage_scheduled_job": Tool(
        "medium",
        "automation_state",
        "action job_id? name? cron? timezone? target_type? content? intervention_type? urgency?:integer "
        "workflow_name? workflow_args_json? session_id?",
    ),
    "plan_source_mutation": Tool(
        "low", "external_read", "contract source? action_kind? action_summary? target_reference? fields?"
    ),
    "plan_source_report": Tool(
        "low",
        "external_read",
        "intent focus? goal_context? time_window? source? target_reference? publish_action_kind? publish_contract?",
    ),
    "plan_source_review": Tool("low", "external_read", "intent focus? goal_context? time_window? source? url?"),
    "preview_workspace_patch": Tool(
        "low", "workspace_read", "file_path old_text new_text expected_occurrences?:integer"
    ),
    "propose_capability_evolution": Tool(
        "medium", "workspace_write local_compute", "target_type source_path objective? observations?"
    ),
    "read_file": Tool("low", "workspace_read", "file_path"),
    "read_process_output": Tool(
        "high", "container_process_read session_process_partition", "process_id max_chars?:integer"
    ),
    "run_command": Tool(
        "high", "container_process_execution workspace_scoped_paths", "command args_json? cwd? timeout_seconds?:integer"
    ),
    "session_search": Tool("low", "conversation_history_read", "query limit?:integer"),
    "source_capabilities": Tool("low", "external_read", "focus?"),
    "start_process": Tool(
        "high", "container_process_management background_execution session_process_partition", "command args_json? cwd?"
    ),
    "stop_process": Tool("high", "container_process_management session_process_partition", "process_id force?:boolean"),
    "store_secret": Tool("medium", "secret_management", "key value description?"),
    "todo": Tool("low", "conversation_state", "action items? item_id?"),
    "update_goal": Tool("medium", "guardian_state_write", "goal_id status? title?"),
    "update_soul": Tool("medium", "guardian_state_write", "section content"),
    "view_soul": Tool("low", "guardian_state_read", ""),
    "web_search": Tool("low", "external_read", "query max_results?:integer"),
    "write_file": Tool("medium", "workspace_write", "file_path content"),
}
MCP_PREFIX = "mcp_"
MCP_TOOL = Tool("high", "external_mcp", None)
UNKNOWN_TOOL = Tool("high", "unknown", None)
