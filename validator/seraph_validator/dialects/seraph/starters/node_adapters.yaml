name: $name
description: Pairs with a camera on the desk.
# companion, canvas, device, camera or notification
adapter_kind: camera
config_fields:
  - key: camera_address
    label: Address of the camera
    input: url
