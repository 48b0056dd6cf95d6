name: Nightly fuzzing

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  campaign:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
      - run: make .venv/installed
      # No --fail-on-new: a stored defect often comes back under another signature. Read the summary.
      - run: >-
          .venv/bin/pytest suites/ -n 4 --require-gpu
          --fuzz-minutes 240 --fuzz-out reports/runs/nightly
      - name: Gather the summary and the new cases
        if: always()
        run: |
          mkdir -p reports/runs/nightly/new-cases
          git ls-files -z --others --exclude-standard suites/regressions |
            xargs -0 -r cp -t reports/runs/nightly/new-cases
          if [ -f reports/runs/nightly/summary.md ]; then
            cat reports/runs/nightly/summary.md >>"$GITHUB_STEP_SUMMARY"
          fi
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: nightly-${{ github.run_id }}
          path: reports/runs/nightly
