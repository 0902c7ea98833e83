# A workflow for your own repository. Set its variable DEBUGMCP_REPOSITORY to the OWNER/NAME of your copy of debugmcp.
name: Test
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-python@v6
        with: { python-version: '3.13' }
      - run: pip install pytest
      - run: pytest

      - if: failure()
        uses: actions/checkout@v5
        with:
          repository: ${{ vars.DEBUGMCP_REPOSITORY }}
          path: .debugmcp
          persist-credentials: false
      - if: failure()
        uses: ./.debugmcp/examples/github-action
        with:
          command: pytest
          github-token: ${{ github.token }}
