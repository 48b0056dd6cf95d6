"""Failing a session in which every case was skipped: it would be green, and have checked nothing."""

from typing import Any

import pytest

from repro.pytest_plugin.session import worker_input

_PROPERTY = "repro_checked"  # a test's properties reach the xdist controller with its report


def note_checked(item: pytest.Item, was_checked: bool) -> None:
    item.user_properties.append((_PROPERTY, was_checked))


class NothingChecked:
    """The hooks that count stored cases and fuzz tests. A session that has none of them is left alone."""

    def __init__(self) -> None:
        self._checked: list[object] = []

    @property
    def _is_so(self) -> bool:
        return bool(self._checked) and not any(self._checked)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self._checked += [value for name, value in report.user_properties if name == _PROPERTY]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._is_so and session.exitstatus == pytest.ExitCode.OK and not worker_input(session.config):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._is_so:
            message = (
                f"nothing was checked: this machine could check none of the {len(self._checked)} stored cases"
            )
            terminalreporter.write_line(f"kernel-repro: {message}", red=True)
