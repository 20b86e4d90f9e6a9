"""The language server. `lsp/` speaks the protocol; the modules beside it keep findings current, and know no LSP."""
