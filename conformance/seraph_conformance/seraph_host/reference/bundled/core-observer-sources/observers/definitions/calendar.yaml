name: calendar
description: Serves the calendar source unless a workspace package does.
source_type: calendar
