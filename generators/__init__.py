"""The families that generate cases, as Hypothesis strategies. They import only `repro.model`.

A family is a module with `cases(batch: random.Random) -> SearchStrategy[Draw]`. It is called once for each
batch of a campaign, and may use `batch` to choose what that batch explores. Hypothesis draws the workloads
and the templates' knobs. For `free` and `metaschedule` it draws a seed, from which the schedule follows.
"""
