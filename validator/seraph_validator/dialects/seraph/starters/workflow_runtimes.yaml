# A workflow chooses this runtime by giving its name as `runtime_profile`.
name: $name
description: Runs a workflow with a checkpoint after each step.
# openprose, lobster or llm_task
engine_kind: llm_task
delegation_mode: inline
checkpoint_policy: step
