name: tracker-managed
description: Search and file issues.
provider: tracker
auth_kind: api_key
capabilities: [work_items.read, work_items.write]
setup_steps:
  - Create an API token in the tracker's settings.
config_fields:
  - key: api_token
    label: API token
    input: password
  - key: project
    label: Default project
    required: false
runtime_adapter:
  kind: mcp_server
  server_names: [tracker]
  routes:
    work_items.read:
      tool_names: [search_issues]
      result_kind: work_item
    work_items.write:
      actions:
        create:
          tool_names: [create_issue]
          required_payload_fields: [title]
          payload_argument_map:
            title: summary
          fixed_arguments:
            labels: [from-seraph]
