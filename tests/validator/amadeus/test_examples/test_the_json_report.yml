ok: false
packages:
- dialect: amadeus
  findings:
  - archive: null
    column: 24
    end_column: 32
    end_line: 16
    file: examples/broken/amadeus/stale-project/src/chime/amadeus-extension.json
    fixable: false
    hint: write `>=3.12,<3.13`
    line: 16
    message: a Host pads versions with zeros, so `==3.12` admits only Python 3.12.0,
      and the experimental Host runs 3.12.10
    pointer: /runtime/requires_python
    rule: padded-version
    severity: warning
    upstream_code: null
  - archive: null
    column: 14
    end_column: 37
    end_line: 17
    file: examples/broken/amadeus/stale-project/src/chime/amadeus-extension.json
    fixable: false
    hint: create `chime/voice.py`, or correct `runtime.entry`
    line: 17
    message: the entry's module `chime.voice` is not in the package, so the Runner
      cannot start
    pointer: /runtime/entry
    rule: missing-module
    severity: error
    upstream_code: null
  - archive: null
    column: 12
    end_column: 17
    end_line: 7
    file: examples/broken/amadeus/stale-project/pyproject.toml
    fixable: false
    hint: give `pyproject.toml` and the manifest the same version
    line: 7
    message: the wheel will have the version `1.0.0`, but the manifest says `1.1.0`
    pointer: null
    rule: version-mismatch
    severity: error
    upstream_code: null
  - archive: null
    column: 18
    end_column: 44
    end_line: 8
    file: examples/broken/amadeus/stale-project/pyproject.toml
    fixable: false
    hint: write `amadeus-extension-sdk>=0.1,<0.2`
    line: 8
    message: the Host supplies `amadeus-extension-sdk` 0.1.0 itself, and this requirement
      excludes 0.1.0
    pointer: null
    rule: wheel-dependency
    severity: error
    upstream_code: null
  - archive: null
    column: 24
    end_column: 39
    end_line: 11
    file: examples/broken/amadeus/stale-project/pyproject.toml
    fixable: false
    hint: write only `"org.example.chime" = "chime"`, under `[project.entry-points."amadeus.extensions"]`
    line: 11
    message: the entry point is `chime:extension`, but must be `chime`, the package
      that holds the manifest, with no `:attribute`
    pointer: null
    rule: entry-point
    severity: error
    upstream_code: null
  id: org.example.chime
  manifest: examples/broken/amadeus/stale-project/src/chime/amadeus-extension.json
  name: Chime
  ok: false
  path: examples/broken/amadeus/stale-project
  suppressed: 0
  target: examples/broken/amadeus/stale-project
  version: 1.1.0
schema_version: 1
skipped: []
