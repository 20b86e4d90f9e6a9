name: $name
description: Watches the workspace's Git activity.
# time, calendar, git or goals. One observer of each is active at a time.
source_type: git
# Left off, so that installing does not displace Seraph's own.
enabled: false
