id: example.weekly-review
version: 2026.7.1
display_name: Weekly Review
summary: A Friday review of goals, shown as a report.
kind: capability-pack
compatibility:
  seraph: ">=2026.4.11"
publisher:
  name: Example
trust: local
contributes:
  workflows:
    - workflows/weekly-review.md
  workflow_runtimes:
    - runtimes/review-writer.yaml
  canvas_outputs:
    - canvas/review-report.yaml
  starter_packs:
    - starter-packs/friday-review.json
  prompt_packs:
    - prompts/review-questions.md
  context_packs:
    - context/review-habits.yaml
  provider_presets:
    - presets/provider/long-form.yaml
  scheduled_routines:
    - routines/friday.yaml
permissions:
  tools: [get_goal_progress, session_search]
  execution_boundaries: [guardian_state_read, conversation_history_read]
