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
      - run: scripts/test
