"""Asking compute-sanitizer what a kernel does on a real GPU."""

from repro.execute.sanitizer.tool import available, sanitize

__all__ = ["available", "sanitize"]
