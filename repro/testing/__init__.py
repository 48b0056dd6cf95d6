"""The parts of the pytest plugin: stored cases as tests, and a campaign over xdist's workers."""
