name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # The parts of `make test`.
  test:
    strategy:
      fail-fast: false
      matrix:
        part: [lint, test-crates, test-node, test-browser, test-programs, test-control-plane]
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.part }}
      - run: make ${{ matrix.part }}

  packaging:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2
      - run: make modules
      - run: scripts/check-reproducible
      - run: scripts/check-install

  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - id: check
        uses: ./
        continue-on-error: true
        with:
          paths: examples/frozen-statefulset/upgrade.yaml
          from: examples/frozen-statefulset/deployed.yaml
          format: json
          output: report.json
      - name: The action failed, and for the right reason
        env:
          OUTCOME: ${{ steps.check.outcome }}
        run: |
          test "$OUTCOME" = failure
          jq --exit-status 'any(.findings[]; .rule == "frozen-field-changed")' report.json
