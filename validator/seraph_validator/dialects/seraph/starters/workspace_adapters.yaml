# Seraph lists this file and sets no fields for it. A `url`, `base_url` or `endpoint` needs the network permission.
name: $name
description: An outside workspace.
