"""Fuzzing campaigns: run generated cases, and dedup, shrink and store their failures.

`failure.py` has the way of one failure, and `Campaign` schedules its steps and emits events. A `Ledger`, here
or on the xdist controller, journals them, writes the store and keeps the tally behind every summary.
"""
