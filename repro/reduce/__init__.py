"""Reducing a failing case: an engine that knows a predicate and an order, and passes that propose edits."""
