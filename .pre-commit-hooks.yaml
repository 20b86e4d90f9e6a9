# The whole repository is validated every time: pre-commit never passes the names of deleted files,
# and deleting a file can break a package. It hides unstaged changes but not untracked files,
# hence --tracked-only.
- id: seraph-kit
  name: seraph-kit validate
  description: Validate Seraph and Amadeus extension packages.
  entry: seraph-kit validate --tracked-only
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
