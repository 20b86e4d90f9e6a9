id: example.issue-tracker
version: 1.0.0
display_name: Issue Tracker
summary: Read and file issues through an MCP server.
kind: connector-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  mcp_servers:
    - mcp/tracker.yaml
  managed_connectors:
    - connectors/managed/tracker.yaml
  toolset_presets:
    - presets/toolset/tracker.yaml
  automation_triggers:
    - automation/issue-opened.yaml
permissions:
  execution_boundaries: [external_mcp, secret_management]
  secrets: [tracker_token]
  network: true
