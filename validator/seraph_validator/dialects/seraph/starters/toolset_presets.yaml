name: $name
description: Read-only access to the workspace.
# After adding a tool, `seraph-kit validate --fix` adds its permissions.
include_tools: [read_file]
