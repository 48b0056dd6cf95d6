"""From a dead tuning run to the offending schedule. docs/triage.md describes it."""
