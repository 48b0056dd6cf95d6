"""From a Case to a Verdict. `harness.py` is the way in, and `replay.py` holds a stored case to its past."""
