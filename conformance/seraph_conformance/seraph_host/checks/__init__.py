"""The requirements for a Seraph host, one module for each topic."""
