name: $name
description: Drives a browser tab through a relay.
# browserbase, local, remote_cdp or extension_relay
provider_kind: extension_relay
config_fields:
  - key: relay_address
    label: Address of the relay
    input: url
