name: CI
on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # The tests install Debian 12's toolchains, and make namespaces.
    container:
      image: node:20-bookworm
      options: --init --privileged
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none, micromamba-binary-path: /usr/local/bin/micromamba }
      - run: npm test

  # These have none of the toolchains, so they run what needs only Node.
  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run: { shell: bash }
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
      - run: npm ci
      - run: >-
          node --import tsx --test test/host/*.test.ts plugins/mock/test/*.test.ts
          plugins/javascript/test/conformance.test.ts test/adoption/setup.test.ts

  # What the linux job runs under Wine.
  windows:
    runs-on: windows-latest
    timeout-minutes: 30
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 22 }
      - uses: actions/setup-python@v6
        with: { python-version: '3.13' }
      - run: python -m pip install debugpy
      - run: npm ci
      - run: node --import tsx test/windows/windows.test.ts

  image:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - run: docker build --file examples/docker/Dockerfile --tag debugmcp:local .
      - run: docker run --rm --volume "$PWD:/workspace" debugmcp:local run examples/bugs/javascript/cart.mjs
