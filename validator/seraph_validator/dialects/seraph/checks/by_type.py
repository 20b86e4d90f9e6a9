"""The checks that belong to one contribution type. A type that its schema and its row describe fully needs none."""

from functools import cache

from seraph_validator.dialects.seraph.checks import content, definitions, workflows
from seraph_validator.dialects.seraph.reading.source import TypeChecks
from seraph_validator.dialects.seraph.releases.contribution_types import ContributionType

TYPE_CHECKS = {
    "skills": TypeChecks((content.check_front_matter, content.check_skill)),
    "workflows": TypeChecks(
        (content.check_front_matter, content.check_workflow_values, workflows.check_runs),
        at_load=(workflows.check_step_ids, workflows.check_required_tools),
        tolerated=workflows.tolerated_error,
    ),
    "toolset_presets": TypeChecks((definitions.check_toolset,)),
    "scheduled_routines": TypeChecks((definitions.check_routine,)),
    "mcp_servers": TypeChecks(
        (definitions.check_server_address, definitions.check_server_connection),
        foreign_layout=definitions.check_server_command,
    ),
    "managed_connectors": TypeChecks((definitions.check_managed_connector,)),
    "memory_providers": TypeChecks((definitions.check_quality_declaration,)),
    "automation_triggers": TypeChecks((definitions.check_trigger,), at_load=(definitions.check_webhook,)),
}


@cache
def checks_for(row: ContributionType) -> TypeChecks:
    """A type's own checks, with those that follow from its row."""
    own = TYPE_CHECKS.get(row.key, TypeChecks())
    if row.has_config and not row.loads_repeated_config_keys:
        own = own._replace(at_load=(*own.at_load, definitions.check_config_keys))
    return own._replace(at_runtime=(definitions.check_common_fields, *own.at_runtime))
