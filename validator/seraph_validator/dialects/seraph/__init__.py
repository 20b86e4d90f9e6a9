"""The Seraph dialect: packages with a `manifest.yaml`."""
