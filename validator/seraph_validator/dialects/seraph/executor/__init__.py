"""The one model of how Seraph runs a workflow. It calls no tool.

A dry run gives it an author's values. The checks give it an `Unknown` for each input, and read the same faults.
"""
