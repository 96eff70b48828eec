name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The container's older glibc lets the binary run on older systems than the runner.
          - { runner: ubuntu-24.04, container: "rust:1-bookworm", platform: linux-x64 }
          - { runner: ubuntu-24.04-arm, container: "rust:1-bookworm", platform: linux-arm64 }
          - { runner: macos-26, platform: darwin-arm64 }
          - { runner: macos-26-intel, platform: darwin-x64 }
          - { runner: windows-2025, platform: win32-x64 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: astral-sh/setup-uv@v7
      - run: rustup default stable && rustup update stable
        shell: bash
      - run: .ci/package ${{ matrix.platform }}
        shell: bash
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: target/package/trajlint-*

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" trajlint-* --repo "$GITHUB_REPOSITORY" --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
