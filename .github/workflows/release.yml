# This workflow is checked with actionlint, and has not run on GitHub yet. See CONTRIBUTING.md.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/test.yml

  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Nothing that another run has cached goes into a release.
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false
      - uses: actions/setup-node@v6
        with:
          node-version: 22
          package-manager-cache: false
      - name: Build the tag's version
        run: |
          version=${GITHUB_REF_NAME#v}
          mkdir dist
          sh scripts/release-notes.sh "$version" >dist/notes.md
          make dist VERSION="$version"
      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist
          if-no-files-found: error

  # The one job that may write runs none of the project's code.
  publish:
    needs: [test, build]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: dist
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --title "Condenser ${GITHUB_REF_NAME#v}" --notes-file notes.md condenser-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
