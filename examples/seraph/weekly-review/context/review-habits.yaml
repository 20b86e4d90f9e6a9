name: review-habits
description: How the user likes to look back.
instructions: Lead with what went well, and keep each section to three points.
memory_tags: [weekly-review]
domains: [planning]
