name: example-tracker
description: Stays off until it is configured. Nothing stands behind it.
provider: example
auth_kind: none
config_fields:
  - key: project
    label: Project
