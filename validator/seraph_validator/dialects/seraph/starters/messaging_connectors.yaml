name: $name
description: Delivers messages to a chat room.
# telegram, discord, slack, email, matrix, sms or webhook
platform: matrix
delivery_modes: [room]
config_fields:
  - key: room_access_token
    label: Access token for the room
    input: password
