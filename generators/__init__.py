"""Hypothesis strategies for workloads and schedules. They import only `repro.model`.

A family is a module with `cases(batch: random.Random) -> SearchStrategy[Draw]`. It is called once for
each batch of a campaign, and may use `batch` to choose what that batch explores.
"""
