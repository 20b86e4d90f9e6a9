id: example.notes
version: 1.1.0
display_name: Notes
kind: capability-pack
compatibility:
  seraph: '>=0'
publisher:
  name: seraph-kit
trust: local
contributes:
  skills:
  - skills/skill.md
  workflows:
  - workflows/workflow.md
  managed_connectors:
  - connectors/managed/service.yaml
  mcp_servers:
  - mcp/server.yaml
permissions:
  tools:
  - write_file
  execution_boundaries:
  - external_mcp
  - secret_management
  - workspace_write
  network: true
