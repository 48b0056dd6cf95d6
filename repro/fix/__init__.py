"""Curing failing functions: a search over edits of a case for one that passes, and the build that uses it."""
