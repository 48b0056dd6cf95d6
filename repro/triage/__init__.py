"""Find the trial that broke a tuning run, from its logs. docs/triage.md is the guide."""
