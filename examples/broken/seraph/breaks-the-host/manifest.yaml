# Seraph's own validator accepts this package. Installing it stops the chat assistant from starting.
id: example.breaks-the-host
version: 1.0.0
display_name: Breaks the Host
kind: capability-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  workflows:
    - workflows/copy.md
  runbooks:
    - runbooks/copy.yaml
permissions:
  tools: [read_file, write_file]
  execution_boundaries: [workspace_read, workspace_write]
