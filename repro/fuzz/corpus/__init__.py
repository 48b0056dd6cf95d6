"""The healthy corpus: a few cases that must pass, and that exercise what the generators reach."""
