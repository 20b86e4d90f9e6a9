name: desk-browser
description: The browser on the desk computer.
provider_kind: remote_cdp
capabilities: [snapshots]
config_fields:
  - key: debug_address
    label: DevTools address
    input: url
