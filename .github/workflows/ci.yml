name: ci

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: actions/setup-python@v6
        with: { python-version: "3.12" }
      # The version that Cargo.toml names, so that a new release's lints fail no pull request.
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - name: Let the tests cut the harnesses off from the network
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
