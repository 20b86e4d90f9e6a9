name: desk-browser
description: The browser on the desk computer.
provider_kind: remote_cdp
capabilities: [snapshots]
config_fields:
  - key: ws_endpoint
    label: DevTools address
    input: url
