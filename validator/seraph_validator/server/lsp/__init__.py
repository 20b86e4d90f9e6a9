"""The Language Server Protocol, on pygls. Nothing else imports the `lsp` extra."""
