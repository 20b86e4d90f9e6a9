name: desk-camera
description: Photographs the whiteboard.
adapter_kind: camera
capabilities: [capture]
