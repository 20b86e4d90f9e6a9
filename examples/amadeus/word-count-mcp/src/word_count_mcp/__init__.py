"""An MCP server that counts words. It needs nothing but the standard library."""
