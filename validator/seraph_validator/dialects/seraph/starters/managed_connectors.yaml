name: $name
description: Connects to a hosted service.
provider: $name
# none, api_key, oauth, basic or webhook
auth_kind: api_key
capabilities: [work_items.read]
setup_steps:
  - Create an API key in the service's settings.
config_fields:
  - key: api_key
    label: API key
    input: password
