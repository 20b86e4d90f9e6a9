"""What Seraph's releases have: tools, contribution types and bundled names."""
