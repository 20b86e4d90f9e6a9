name: $name
description: Tools from a remote MCP server.
# Seraph refuses loopback and private addresses.
url: https://mcp.example.com/mcp
transport: streamable-http
# Never write a credential here: refer to the operator's vault or environment.
headers:
  Authorization: Bearer ${vault:$vault_key}
auth_hint: Store the server's API key in the vault as $vault_key.
