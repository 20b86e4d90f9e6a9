"""Checks of the Python code that a Host will start. It is read and compiled, and never run."""
