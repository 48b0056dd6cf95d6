"""Test-case reduction. reduction.py has the steps, engine.py the search, and oracle.py the predicate."""
