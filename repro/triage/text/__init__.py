"""Turning saved or pasted logs into pages of clean, searchable text."""
