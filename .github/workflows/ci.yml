name: CI
on: [push, pull_request]

jobs:
  all:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: .ci/run
