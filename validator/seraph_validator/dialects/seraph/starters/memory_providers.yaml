name: $name
description: Recalls entries from an outside store.
provider_kind: vector_store
# retrieval, user_model, consolidation
capabilities: [retrieval]
requires_network: true
# Seraph counts the declaration as complete only with all six entries.
quality_declaration:
  provenance: Say where the entries come from.
  confidence: Say how far they can be trusted.
  privacy_boundary: Say who else can read them.
  freshness: Say how often they are updated.
  conflict_behavior: Seraph's own memory wins.
  suppression_rules: [deleted entries]
