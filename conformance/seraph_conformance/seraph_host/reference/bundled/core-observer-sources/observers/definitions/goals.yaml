name: goals
description: Serves the goals source unless a workspace package does.
source_type: goals
