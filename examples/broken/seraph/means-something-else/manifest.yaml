# Every file here parses, and none means what it seems to.
id: example.means-something-else
version: 1.0.0
display_name: Means Something Else
kind: capability-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  skills:
    - skills/announce.md
    - skills/summarise.md
