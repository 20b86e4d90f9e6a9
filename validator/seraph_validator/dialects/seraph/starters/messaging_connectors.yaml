name: $name
description: Delivers messages through a chat bot.
# telegram, discord, slack, email, matrix, sms or webhook
platform: telegram
delivery_modes: [dm]
config_fields:
  - key: bot_token
    label: Bot token
    input: password
