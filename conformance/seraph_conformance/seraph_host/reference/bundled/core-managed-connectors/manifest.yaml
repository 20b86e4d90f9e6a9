id: seraph.core-managed-connectors
version: 2026.3.21
display_name: Bundled managed connectors
kind: connector-pack
compatibility:
  seraph: ">=2026.3.21"
publisher:
  name: seraph-kit
trust: bundled
contributes:
  managed_connectors: [connectors/managed/tracker.yaml]
