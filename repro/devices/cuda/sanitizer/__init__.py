"""Running a kernel under compute-sanitizer. Only `tool` is for the harness's own process."""
