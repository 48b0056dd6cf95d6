"""A few generated cases; or, under --fuzz-minutes, a campaign. docs/campaigns.md has the options."""


def test_fuzz(repro_fuzz):
    # It fails if the harness does, or on a new fault under --fail-on-new.
    repro_fuzz()
