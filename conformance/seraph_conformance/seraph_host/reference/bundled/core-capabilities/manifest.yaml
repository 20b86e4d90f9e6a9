id: seraph.core-capabilities
version: 2026.3.21
display_name: Bundled capabilities
kind: capability-pack
compatibility:
  seraph: ">=2026.3.21"
publisher:
  name: seraph-kit
trust: bundled
contributes:
  skills: [skills/plain-summary.md]
  workflows: [workflows/show-note.md]
permissions:
  tools: [read_file]
  execution_boundaries: [workspace_read]
