"""Colours, contrast and image files."""
