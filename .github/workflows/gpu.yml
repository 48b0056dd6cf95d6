name: GPU

# Not on pull requests: a self-hosted runner must not run a stranger's code.
on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  suites:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make .venv/installed
      - run: .venv/bin/repro doctor
      - run: .venv/bin/pytest suites/ -n 4 --require-gpu
