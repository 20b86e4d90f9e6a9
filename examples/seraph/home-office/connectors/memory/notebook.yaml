name: notebook
description: Recalls entries from a personal notebook.
provider_kind: vector_store
capabilities: [retrieval]
quality_declaration:
  provenance: Entries that the user wrote.
  confidence: High for facts, low for plans.
  privacy_boundary: The user alone.
  freshness: Indexed every night.
  conflict_behavior: Seraph's own memory wins.
  suppression_rules: [archived entries]
