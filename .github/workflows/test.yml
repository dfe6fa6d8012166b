# This workflow is checked with actionlint, and has not run on GitHub yet. See CONTRIBUTING.md.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: make test
      - run: make check-dist

  windows:
    runs-on: windows-latest
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      CGO_ENABLED: 0
      GOFLAGS: -trimpath
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: go vet ./...
      # The packages left out have tests that need a Unix shell, its quoting or its signals, or pi under `run`.
      - run: >-
          go list ./e2e/windows ./condense/... ./experiments ./gateway/runs ./internal/... ./session/... |
          grep -v -e /claudecode -e /pi |
          xargs go test -short -timeout 20m
      - name: Install with npm, from git
        run: |
          npm install --global --allow-git=root "git+file:///$(cygpath -m "$PWD")"
          condenser report internal/agent/claudecode/testdata/claude-code.jsonl

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - run: go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: make lint lint-workflows
