"""Find the TVM schedules that break on a GPU, shrink them, and keep them as tests."""

__version__ = "0.1.0"
