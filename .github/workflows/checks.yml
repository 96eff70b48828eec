name: checks

on: [push, pull_request]

permissions:
  contents: read

concurrency:
  group: checks-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Everything, with the real editors, browsers and agents. The corpus is not public, so its tests are skipped.
  linux:
    runs-on: ubuntu-24.04
    # Debian packages the browsers that the tests drive, and Ubuntu does not.
    container: rust:1-bookworm
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - run: apt-get update -qq && apt-get install -qq python3-venv
      - run: .ci/run

  rust:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: macos-26, tests: "" }
          # Many tests of the whole binary drive it through a Unix shell.
          - { runner: windows-2025, tests: "--lib --bins" }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - run: rustup update stable
      - run: cargo clippy --workspace --all-targets --locked -- --deny warnings
      - run: cargo test --workspace --locked ${{ matrix.tests }}
