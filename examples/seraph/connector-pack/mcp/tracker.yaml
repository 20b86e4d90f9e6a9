name: tracker
description: The issue tracker's MCP server.
url: https://tracker.example.com/mcp
transport: streamable-http
headers:
  Authorization: Bearer ${vault:tracker_token}
auth_hint: Store an API token in the vault as tracker_token.
