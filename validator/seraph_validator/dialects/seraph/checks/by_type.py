"""The checks that belong to one contribution type. A type that its schema and its row describe fully needs none."""

from seraph_validator.dialects.seraph.checks import content, definitions, workflow_loading, workflows
from seraph_validator.dialects.seraph.reading.source import TypeChecks

_CONFIG_KEYS = (definitions.check_config_keys,)

TYPE_CHECKS = {
    "skills": TypeChecks((content.check_front_matter, content.check_skill)),
    "workflows": TypeChecks(
        (content.check_front_matter, content.check_workflow_values, workflows.check_steps, workflows.check_inputs),
        at_load=(workflow_loading.check_step_ids, workflow_loading.check_required_tools),
        tolerated=workflow_loading.tolerated_error,
    ),
    "toolset_presets": TypeChecks((definitions.check_toolset,)),
    "scheduled_routines": TypeChecks((definitions.check_routine,)),
    "mcp_servers": TypeChecks((definitions.check_server_address,), foreign_layout=definitions.check_server_command),
    "managed_connectors": TypeChecks((definitions.check_managed_connector,)),
    "memory_providers": TypeChecks((definitions.check_quality_declaration,), at_load=_CONFIG_KEYS),
    "automation_triggers": TypeChecks((definitions.check_trigger,), at_load=(definitions.check_webhook, *_CONFIG_KEYS)),
    "browser_providers": TypeChecks(at_load=_CONFIG_KEYS),
    "messaging_connectors": TypeChecks(at_load=_CONFIG_KEYS),
    "node_adapters": TypeChecks(at_load=_CONFIG_KEYS),
}
