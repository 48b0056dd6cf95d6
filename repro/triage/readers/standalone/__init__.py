"""Errors outside any trial: marks.py finds their lines, errors.py groups them, findings.py names them."""
