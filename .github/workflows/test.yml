name: test
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm  # Debian packages both builds of Chromium, and DokuWiki
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: temporalio/setup-temporal@v0
      - run: scripts/test
  windows:
    runs-on: windows-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --requirement requirements.lock
      - run: python -m pip install --no-deps --editable .
      - run: python -m pytest -ra tests/surfaces/desktop
