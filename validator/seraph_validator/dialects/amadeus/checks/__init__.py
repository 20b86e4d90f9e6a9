"""Checks of a manifest that has been read, a module for each subject."""
