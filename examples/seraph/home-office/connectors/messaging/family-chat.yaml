name: family-chat
description: Sends reminders to a Matrix room.
platform: matrix
delivery_modes: [channel]
config_fields:
  - key: access_token
    label: Access token
    input: password
