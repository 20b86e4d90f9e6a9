"""The commands that take an author from an empty folder to a reviewed update."""
