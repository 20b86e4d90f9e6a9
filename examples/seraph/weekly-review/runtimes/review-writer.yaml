name: review-writer
description: Writes a review step by step.
engine_kind: openprose
delegation_mode: inline
checkpoint_policy: step
structured_output: true
default_output_surface: review-report
