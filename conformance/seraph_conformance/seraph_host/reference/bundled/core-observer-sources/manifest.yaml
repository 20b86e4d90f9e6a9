id: seraph.core-observer-sources
version: 2026.3.21
display_name: Bundled observers
kind: capability-pack
compatibility:
  seraph: ">=2026.3.21"
publisher:
  name: seraph-kit
trust: bundled
contributes:
  observer_definitions:
    - observers/definitions/time.yaml
    - observers/definitions/calendar.yaml
    - observers/definitions/git.yaml
    - observers/definitions/goals.yaml
permissions:
  network: true
