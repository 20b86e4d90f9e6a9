id: seraph.core-channel-adapters
version: 2026.3.21
display_name: Bundled channel adapters
kind: connector-pack
compatibility:
  seraph: ">=2026.3.21"
publisher:
  name: seraph-kit
trust: bundled
contributes:
  channel_adapters: [channels/websocket.yaml, channels/native-notification.yaml]
permissions:
  network: true
