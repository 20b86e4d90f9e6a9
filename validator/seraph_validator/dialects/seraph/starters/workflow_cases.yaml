# `seraph-kit test` runs these. `seraph-kit dry-run --save NAME` writes more.
schema_version: 1
cases:
  - name: returns the text of the file
    workflow: $name
    inputs:
      file_path: notes/today.md
    stubs:
      read:
        returns: Buy milk.
    expect:
      calls:
        - step: read
          tool: read_file
          arguments:
            file_path: notes/today.md
      result: Buy milk.
