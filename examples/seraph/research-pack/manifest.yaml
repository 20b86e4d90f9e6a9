id: example.research-pack
version: 1.0.0
display_name: Research Pack
summary: Search the web, weigh the sources and keep a cited note.
kind: capability-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  skills:
    - skills/weigh-sources.md
  workflows:
    - workflows/research-note.md
  runbooks:
    - runbooks/research-note.yaml
permissions:
  tools: [web_search, browse_webpage, write_file]
  execution_boundaries: [external_read, workspace_write]
  network: true
