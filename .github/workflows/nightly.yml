name: Nightly fuzzing

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night starts from what the one before it kept.
concurrency: nightly

env:
  FUZZ_MINUTES: 240
  RUN: reports/runs/nightly
  KEPT: reports/runs/kept

jobs:
  campaign:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v4
      - run: make .venv/installed
      - uses: actions/cache/restore@v4
        with:
          path: ${{ env.KEPT }}
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nightly-
      - name: Merge the kept cases into the store
        id: merge
        run: |
          mkdir -p "$KEPT/store" "$KEPT/reports"
          .venv/bin/repro merge "$KEPT/store"
      - name: Fuzz
        # Shorter than the job, so that a hang still leaves time to keep what was found.
        timeout-minutes: 280
        run: >-
          .venv/bin/pytest suites/ -n 4 --require-gpu
          --fuzz-minutes "$FUZZ_MINUTES" --fuzz-out "$RUN" --fail-on-new
      - name: Keep the cases that differ from the repository's
        # Without the merge, the store lacks what earlier nights found.
        if: always() && steps.merge.outcome == 'success'
        run: |
          set -o pipefail
          mkdir "$KEPT/store.next"
          git ls-files -z --modified --others 'suites/regressions/*.repro.json' |
            xargs -0 -r cp -t "$KEPT/store.next"
          rm -r "$KEPT/store"
          mv "$KEPT/store.next" "$KEPT/store"
      - name: Write a report for each new finding
        if: always() && hashFiles(format('{0}/summary.json', env.RUN)) != ''
        timeout-minutes: 30
        shell: .venv/bin/python {0}
        run: |
          import json, os, pathlib, shutil, subprocess

          run, kept = (pathlib.Path(os.environ[name]) for name in ("RUN", "KEPT"))
          for finding in json.loads((run / "summary.json").read_text())["findings"]:
              if finding["status"] == "new":
                  case = pathlib.Path(finding["case"])
                  report = run / "new" / case.name.removesuffix(".repro.json")
                  report.mkdir(parents=True, exist_ok=True)
                  shutil.copy(case, report)
                  if subprocess.run([".venv/bin/repro", "report", case, "-o", report]).returncode:
                      print("::warning::a new finding has no report, only its case file")
                  elif not finding["surge"]:  # its example must not replace the known defect's report
                      shutil.copytree(report, kept / "reports" / report.name, dirs_exist_ok=True)
      - name: Add the night to the history
        if: always() && hashFiles(format('{0}/summary.json', env.RUN)) != ''
        run: |
          cat "$RUN/summary.md" >>"$GITHUB_STEP_SUMMARY"
          .venv/bin/repro history "$RUN" --history "$KEPT/history" --reports reports --reports "$KEPT/reports"
      - uses: actions/cache/save@v4
        if: always() && steps.merge.outcome == 'success'
        with:
          path: ${{ env.KEPT }}
          key: nightly-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: new-reports-${{ github.run_id }}-${{ github.run_attempt }}
          path: ${{ env.RUN }}/new
          if-no-files-found: ignore
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: nightly-${{ github.run_id }}-${{ github.run_attempt }}
          path: |
            ${{ env.RUN }}
            ${{ env.KEPT }}
