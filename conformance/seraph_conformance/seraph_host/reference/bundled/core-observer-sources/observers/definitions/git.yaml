name: git
description: Serves the git source unless a workspace package does.
source_type: git
