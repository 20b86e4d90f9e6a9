name: Release

on:
  release:
    types: [published]

permissions: {}

concurrency:
  group: release

jobs:
  test:
    name: Test
    uses: ./.github/workflows/test.yml # zizmor: ignore[self-repository] actionlint refuses the newer form
    permissions:
      contents: read

  build:
    name: Build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      - run: python -m pip install build twine
      - run: python -m build
        env: # hatch_build.py makes the README's links absolute, for PyPI.
          README_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
          README_COMMIT: ${{ github.sha }}
      - run: python -m twine check --strict dist/*
      - name: The tag names the version that was built
        run: test -f "dist/seraph_kit-${GITHUB_REF_NAME#v}.tar.gz"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: dist
          path: dist/
          if-no-files-found: error

  vsix:
    name: Build the VS Code extension
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: read
    defaults:
      run:
        working-directory: editors/vscode
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: npm ci
      - run: npm run package
      - name: The tag names the version that was built
        run: test -f "seraph-kit-${GITHUB_REF_NAME#v}.vsix"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: vsix
          path: editors/vscode/*.vsix
          if-no-files-found: error

  attach:
    name: Attach the extension to the release
    needs: [test, vsix]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write # To add a file to the release. This job runs none of the project's code.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: vsix
      - run: gh release upload "$GITHUB_REF_NAME" ./*.vsix --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}

  publish:
    name: Publish to PyPI
    needs: [test, build]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    environment: pypi
    permissions:
      id-token: write # For trusted publishing. This job runs none of the project's code.
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: dist
          path: dist/
      # PyPA's own release branch, since an older commit refuses the metadata of a newer build backend.
      - uses: pypa/gh-action-pypi-publish@release/v1 # zizmor: ignore[unpinned-uses]
