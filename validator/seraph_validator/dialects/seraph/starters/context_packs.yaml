name: $name
description: How the user likes to be answered.
instructions: |
  Lead with the answer, then give the reasons in three points at most.
memory_tags: [preferences]
domains: [planning]
