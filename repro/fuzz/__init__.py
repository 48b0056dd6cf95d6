"""A campaign: sweep generated cases, investigate what fails, and account for all of it.

A `Campaign` only emits events. A `Ledger`, here or on the xdist controller, journals them, writes the
store and keeps the tally from which every summary is made.
"""
