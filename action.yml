name: seraph-kit validate
description: Validate Seraph and Amadeus extension packages, annotate the lines, and show what an update newly asks for.
author: The seraph-kit maintainers
branding:
  icon: check-circle
  color: purple

inputs:
  paths:
    description: What to validate, one path a line. By default, the paths in the settings, or else the working directory.
    default: ""
  working-directory:
    description: The folder in which paths are resolved and settings are looked for.
    default: "."
  profile:
    description: reference, runtime, amadeus-host or amadeus-catalog. By default, as in the settings, or else runtime.
    default: ""
  dialect:
    description: Look only for seraph or only for amadeus packages.
    default: ""
  seraph-version:
    description: The Seraph release whose rules apply.
    default: ""
  installed:
    description: Packages assumed to be installed alongside, one path a line.
    default: ""
  strict:
    description: true to fail on warnings too. By default, as in the settings.
    default: ""
  sarif-file:
    description: Write SARIF to this file, for upload to code scanning.
    default: ""
  base-ref:
    description: A commit, branch or tag to compare with. With fail-on-escalation, by default the base of the pull request, merge queue entry or push.
    default: ""
  fail-on-escalation:
    description: true to judge by the base's settings, and to fail when a package asks for more or the change loosens them.
    default: "false"
  accept-label:
    description: A label by which a maintainer accepts a pull request's escalations. It counts in the run that adding it starts.
    default: ""
  python-version:
    description: The Python that runs the validator. The job's own Python is left as it is.
    default: "3.12"

outputs:
  ok:
    description: true if the step passed.
    value: ${{ steps.validate.outputs.ok }}
  packages:
    description: The number of packages that were validated.
    value: ${{ steps.validate.outputs.packages }}
  errors:
    description: The number of errors.
    value: ${{ steps.validate.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.validate.outputs.warnings }}
  escalations:
    description: One for each package that asks for more than at the base or was not judged, and one for looser settings.
    value: ${{ steps.validate.outputs.escalations }}
  sarif-file:
    description: The absolute path of the SARIF file, if one was written.
    value: ${{ steps.validate.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Python always runs with -I, so that no file in the repository under test can stand in for a module.
    - id: install
      name: Install seraph-kit
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        # setup-python was told to leave the job alone, and its Python needs its own libraries in a container.
        export LD_LIBRARY_PATH="${PYTHON:+${PYTHON%/bin/*}/lib}${PYTHON:+${LD_LIBRARY_PATH:+:}}${LD_LIBRARY_PATH:-}"
        echo "libraries=$LD_LIBRARY_PATH" >> "$GITHUB_OUTPUT"
        environment="$RUNNER_TEMP/seraph-kit-environment"
        "${PYTHON:-python3}" -I -m venv --clear "$environment"
        python="$environment/bin/python"
        [ -x "$python" ] || python="$environment/Scripts/python.exe"
        "$python" -I -m pip install --quiet --disable-pip-version-check --no-compile "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: validate
      name: Validate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_DIALECT: ${{ inputs.dialect }}
        INPUT_SERAPH_VERSION: ${{ inputs.seraph-version }}
        INPUT_INSTALLED: ${{ inputs.installed }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_BASE_REF: ${{ inputs.base-ref }}
        INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        INPUT_FAIL_ON_ESCALATION: ${{ inputs.fail-on-escalation }}
      run: |
        "$PYTHON" -I -X utf8 -m seraph_validator.action
