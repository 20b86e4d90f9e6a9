"""Judging a package that has been read. Each module holds the rules of one concern."""
