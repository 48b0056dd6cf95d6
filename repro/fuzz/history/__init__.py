"""Campaigns added up over nights, and the page that shows each defect's life. It runs nothing."""

from pathlib import Path

DEFAULT_HISTORY = Path("reports/history")
DEFAULT_REPORTS = Path("reports")
DEFAULT_NIGHTS = 30
