"""The suite for an author's own packages, of either format: `--extension-packages=PATH`."""
