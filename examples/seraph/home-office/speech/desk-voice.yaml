name: desk-voice
description: A calm voice for reminders.
provider: local
voice: alto
supports_tts: true
