name: issue-opened
description: The tracker calls this when someone opens an issue.
trigger_type: webhook
endpoint: /api/automation/webhooks/issue-opened
