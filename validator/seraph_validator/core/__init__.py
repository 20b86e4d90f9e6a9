"""Reading, positions, schema checks and findings. Nothing here knows a dialect."""
