"""Bug reports: a script, a CUDA program and an issue for a failing case, each run before it is trusted."""
