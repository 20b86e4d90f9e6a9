name: $name
description: Delivers messages as desktop notifications.
# native_notification or websocket. One adapter of each is active at a time.
transport: native_notification
# Left off, so that installing does not displace Seraph's own.
enabled: false
