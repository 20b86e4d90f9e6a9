name: page-changed
trigger_type: webhook
