id: example.home-office
version: 0.3.0
display_name: Home Office
summary: Devices, channels and stores around one desk.
kind: connector-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  browser_providers:
    - connectors/browser/desk-browser.yaml
  memory_providers:
    - connectors/memory/notebook.yaml
  messaging_connectors:
    - connectors/messaging/family-chat.yaml
  node_adapters:
    - connectors/nodes/desk-camera.yaml
  channel_adapters:
    - channels/desk-notifications.yaml
  observer_definitions:
    - observers/definitions/work-calendar.yaml
  observer_connectors:
    - observers/connectors/door-sensor.yaml
  speech_profiles:
    - speech/desk-voice.yaml
  workspace_adapters:
    - workspace/shared-drive.yaml
permissions:
  execution_boundaries: [secret_management]
  network: true
