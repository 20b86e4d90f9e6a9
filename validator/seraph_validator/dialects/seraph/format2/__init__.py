"""Packages with `schema_version: 2`. Nothing here is imported until such a manifest is seen."""
