"""Bounds on what is read, far above real use. They keep time and memory small on any input."""

KIB = 1024
MIB = 1024 * KIB

FILE_BYTES = 8 * MIB
NESTING = 200
VALUES = 250_000
"""Keys and values in one document, with every alias expanded."""
EXPANDED_CHARACTERS = 16 * MIB
NUMBER_DIGITS = 4300
"""Python, and so both hosts, refuse to convert a longer integer."""
PACKAGE_FILES = 50_000
SEARCHED_BYTES = 4 * MIB
"""The text of one package that is searched for credentials."""
