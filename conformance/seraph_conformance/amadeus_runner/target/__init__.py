"""The package under test: how it is read, configured, copied and launched."""
