name: $name
description: Fires every weekday morning.
# cron, webhook, poll or pubsub
trigger_type: cron
schedule: "0 9 * * mon-fri"
