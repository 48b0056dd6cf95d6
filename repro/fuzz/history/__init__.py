"""Campaigns added up over nights: the history, its dashboard, and the state that CI keeps."""

from pathlib import Path

DEFAULT_HISTORY = Path("reports/history")
DEFAULT_REPORTS = Path("reports")
DEFAULT_NIGHTS = 30
