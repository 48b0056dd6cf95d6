# docs/campaigns.md describes this workflow, and tests/history/test_workflows.py runs its steps.
name: Nightly fuzzing

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night starts from what the one before it pushed to the branch nightly-state.
concurrency: nightly

env:
  FUZZ_MINUTES: 240
  RUN: reports/runs/nightly
  KEPT: reports/runs/kept

jobs:
  campaign:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 350
    outputs:
      state: ${{ steps.state.outputs.artifact-id }}
    steps:
      - uses: actions/checkout@v7
        with:
          # Every branch, so that a missing nightly-state can only mean the first night.
          fetch-depth: 0
          persist-credentials: false
      - run: make .venv/installed
        timeout-minutes: 20
      - name: Restore what earlier nights kept
        id: restore
        run: .venv/bin/repro nightly restore --state "$KEPT"
      # A step that times out or is cancelled signals only its shell: exec puts the command in its place.
      - name: Fuzz
        timeout-minutes: 280
        run: >-
          exec .venv/bin/pytest suites/ -n 4 --require-gpu
          --fuzz-minutes "$FUZZ_MINUTES" --fuzz-out "$RUN" --fail-on-new
      - name: Write a report for each new finding
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        timeout-minutes: 30
        run: exec .venv/bin/repro nightly report --state "$KEPT" --out "$RUN"
      - name: Add the night to the state
        if: always() && steps.restore.outcome == 'success'
        run: .venv/bin/repro nightly keep --state "$KEPT" --out "$RUN"
      - uses: actions/upload-artifact@v7
        id: state
        if: always()
        with:
          name: state-${{ github.run_id }}-${{ github.run_attempt }}
          path: ${{ env.KEPT }}.bundle
          if-no-files-found: ignore
          retention-days: 14
      - name: Show the summary
        if: always() && hashFiles(format('{0}/summary.md', env.RUN)) != ''
        # The runner drops a summary of over 1 MiB.
        run: head -c 1000000 "$RUN/summary.md" >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: new-reports-${{ github.run_id }}-${{ github.run_attempt }}
          path: ${{ env.RUN }}/new
          if-no-files-found: ignore
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          path: |
            ${{ env.RUN }}
            ${{ env.KEPT }}
          retention-days: 14

  # A job of its own, so that the machine that runs kernels never holds a token that can write.
  push:
    needs: campaign
    # A run that was started by hand on another branch reads the state, and leaves it alone.
    if: >-
      always() && needs.campaign.outputs.state != '' &&
      (github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          artifact-ids: ${{ needs.campaign.outputs.state }}
      - name: Push the state
        # Never forced: git refuses a state that does not descend from the branch's.
        run: |
          git fetch kept.bundle HEAD
          push() { git push origin FETCH_HEAD:refs/heads/nightly-state; }
          push || { sleep 60 && push; }
