name: $name
description: Pairs with a companion device.
# companion, canvas, device, camera or notification
adapter_kind: companion
config_fields:
  - key: node_url
    label: Address of the device
    input: url
