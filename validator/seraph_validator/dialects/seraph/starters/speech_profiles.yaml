name: $name
description: A voice for spoken replies.
provider: local
voice: default
supports_tts: true
supports_stt: false
