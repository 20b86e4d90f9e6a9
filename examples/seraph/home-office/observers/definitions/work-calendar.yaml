name: work-calendar
description: Today's meetings.
source_type: calendar
