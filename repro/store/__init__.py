"""The folder of stored cases: writing it safely, finding duplicates, and judging a replay."""
