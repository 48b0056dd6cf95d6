"""Bisection: which TVM releases have a case's fault, and which lowering pass it depends on."""
