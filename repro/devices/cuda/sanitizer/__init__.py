"""Asking compute-sanitizer what a kernel does on a real GPU."""
