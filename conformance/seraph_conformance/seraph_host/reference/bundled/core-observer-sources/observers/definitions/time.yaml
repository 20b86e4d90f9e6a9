name: time
description: Serves the time source unless a workspace package does.
source_type: time
