"""The project's vocabulary as plain data. It imports nothing else of ours.

This file has no imports, because workers beside TVM have no msgspec, and use the modules here that need none.
"""
