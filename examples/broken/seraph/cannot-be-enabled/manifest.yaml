# Seraph's own validator accepts this package too, but neither connector can be used.
id: example.cannot-be-enabled
version: 1.0.0
display_name: Cannot Be Enabled
kind: connector-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  mcp_servers:
    - mcp/wiki.yaml
  automation_triggers:
    - automation/page-changed.yaml
permissions:
  execution_boundaries: [external_mcp]
  network: true
