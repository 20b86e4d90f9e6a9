name: tracker
description: Everything that the tracker's server offers.
mode: balanced
include_mcp_servers: [tracker]
