# Builds and tests the packages on each system. docs/releasing.md has the steps that follow.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  packages:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: ubuntu-24.04 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - if: matrix.platform == 'win32-x64'
        run: sudo apt-get update && sudo apt-get install --yes gcc-mingw-w64-x86-64
      - run: rustup update stable
      - run: cargo xtask dist ${{ matrix.platform }}
      - name: Try each kind of package in real Claude Code
        if: matrix.platform == 'linux-x64'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          cargo xtask test --test harnesses packages:: -- --ignored
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          if-no-files-found: error
          path: |
            target/dist/*${{ matrix.platform }}*
            target/dist/*.whl
      # Every job builds the launcher, the plugin and the component. Only one uploads them, since
      # artifacts that hold the same path corrupt it when they are extracted together.
      - if: matrix.platform == 'linux-x64'
        uses: actions/upload-artifact@v7
        with:
          name: common
          if-no-files-found: error
          path: |
            target/dist/*
            !target/dist/*${{ matrix.platform }}*
            !target/dist/*.whl

  test:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x64, runner: ubuntu-24.04 }
          - { platform: linux-arm64, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      - uses: actions/download-artifact@v8
        with:
          name: ${{ matrix.platform }}
          path: dist
      - uses: actions/download-artifact@v8
        with:
          name: common
          path: dist
      - name: The wheel
        run: pip install dist/*.whl && turnproof demo && pip uninstall --yes turnproof
      - name: The wheel, with musl
        if: runner.os == 'Linux'
        run: docker run --volume "$PWD/dist:/dist" python:3-alpine sh -c 'pip install /dist/*.whl && turnproof --version'
      - name: The npm package
        run: npm install --global ./dist/turnproof-*.tgz && turnproof demo
      - run: rustup update stable
      - run: cargo test --locked --package turnproof
      - name: From a git URL
        if: matrix.platform == 'linux-x64'
        run: |
          cargo install --locked --git "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --rev "$GITHUB_SHA" turnproof --root "$RUNNER_TEMP/cargo"
          "$RUNNER_TEMP/cargo/bin/turnproof" demo

  draft:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" dist/*
        env:
          GH_TOKEN: ${{ github.token }}
