name: sample-0001-service
description: Made by a conformance test. It does nothing and can be removed.
provider: kit-test
config_fields:
- key: account
  label: Account
- key: base_url
  label: Address
  input: url
  required: false
- key: token
  label: Token
  input: password
