"""The diagnosis rules that only logs need, beyond those of a live run, grouped by what prints them."""
