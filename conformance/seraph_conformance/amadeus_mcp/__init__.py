"""The suite for the MCP servers of an Amadeus package: `--amadeus-mcp=PACKAGE`."""
