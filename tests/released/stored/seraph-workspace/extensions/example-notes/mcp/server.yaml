name: sample-0001-server
description: Made by a conformance test. It does nothing and can be removed.
url: https://mcp.example.invalid/mcp
transport: streamable-http
enabled: false
