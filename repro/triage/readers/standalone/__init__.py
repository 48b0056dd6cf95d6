"""Errors outside any trial: marks in the text, the errors that they make up, and a finding for each."""
