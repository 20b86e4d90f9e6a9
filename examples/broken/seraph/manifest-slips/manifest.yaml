# Slips of the kind that a manifest collects when it is typed by hand.
id: example.manifest-slips
version: 1.10
display_name: Manifest Slips
kind: capabilities-pack
compatibility:
  seraph: "^2026.4"
publisher:
  name: Example
trust: local
contributes:
  skills:
    - skills/Tidy-Notes.md
permisions:
  tools: [read_file]
  execution_boundaries: [workspace_read]
