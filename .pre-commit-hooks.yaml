# The whole repository is validated every time: pre-commit never passes the names of deleted files,
# and deleting a file can break a package.
- id: seraph-kit
  name: seraph-kit validate
  description: Validate Seraph and Amadeus extension packages.
  entry: seraph-kit validate
  language: python
  pass_filenames: false
  always_run: true
