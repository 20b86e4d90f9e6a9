name: $name
description: Drives a browser on another machine.
# browserbase, local, remote_cdp or extension_relay
provider_kind: remote_cdp
config_fields:
  - key: ws_endpoint
    label: Address of the browser's DevTools
    input: url
