"""Text, YAML, JSON and TOML, read with positions."""
