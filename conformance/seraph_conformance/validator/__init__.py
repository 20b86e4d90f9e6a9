"""The suites for a validator in any language, on the test vectors: `--validator-command=COMMAND`."""
