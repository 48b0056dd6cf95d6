"""A `*.repro.json` file as a test."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from repro.model.errors import HarnessError, InputError
from repro.pytest_plugin.options import is_campaign, requires_gpu
from repro.pytest_plugin.session import harness_for, note_checked

if TYPE_CHECKING:
    from repro.check.replay import Ruling
    from repro.model.checked import Checked


class FixedUpstreamWarning(UserWarning):
    """An open defect passes, on a TVM release that its case does not list or during a campaign."""


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield CaseItem.from_parent(self, name=self.path.name.removesuffix(".repro.json"))


class CaseItem(pytest.Item):
    """Replays one case file. It is read at set-up, so a damaged file is one error and stops no other test."""

    following: pytest.Item | None = None  # the test that this process runs next
    _ahead: "Future[tuple[Ruling, Checked | None]] | None" = None

    def setup(self) -> None:
        from repro.model.casefile import read_record

        try:
            self._record = read_record(self.path)
        except InputError as error:
            raise pytest.fail.Exception(str(error), pytrace=False) from None
        self._harness = harness_for(self.config)

    def runtest(self) -> None:
        from repro.render.text import printable
        from repro.render.verdicts import details

        self._begin_following()
        ahead, self._ahead = self._ahead, None
        ruling, checked = ahead.result() if ahead else self._replay()
        if ruling.is_fix and is_campaign(self.config):
            ruling = dataclasses.replace(ruling, result="warn")  # a fix must not fail the nightly run
        message = printable(ruling.message)
        is_skipped = ruling.result in ("unchecked", "inapplicable")
        note_checked(self, not is_skipped)
        if ruling.result == "fail" or (ruling.result == "unchecked" and requires_gpu(self.config)):
            pytest.fail(
                f"{message}\n{details(checked.verdict, checked.kernel) if checked else ''}", pytrace=False
            )
        if is_skipped:
            raise pytest.skip.Exception(message, _use_item_location=True)
        if ruling.result == "xfail":
            pytest.xfail(message)
        if ruling.result == "warn":
            self.warn(FixedUpstreamWarning(message))

    def _begin_following(self) -> None:
        """Start the next replays in the background, since a replay mostly waits.

        xdist names only the next test, but deals tests out in runs, so later ones are started if they are
        cheap.
        """
        spare, items = self._harness.settings.jobs - 1, self.session.items
        if isinstance(self.following, CaseItem) and spare:
            self.following.begin(is_guess=False)
            at = items.index(self.following)
            for item in items[at + 1 : at + spare]:
                if isinstance(item, CaseItem):
                    item.begin(is_guess=True)

    def begin(self, is_guess: bool) -> None:
        """Start this replay in a thread. With `is_guess`, do so only if it runs in a warm worker."""
        from repro.check.replay import runs_warm

        if self._ahead is None and not any(self.get_closest_marker(name) for name in ("skip", "skipif")):
            with contextlib.suppress(pytest.fail.Exception):  # its own set-up will say so
                self.setup()
                if not is_guess or runs_warm(self._record):
                    thread = ThreadPoolExecutor(1)
                    self._ahead = thread.submit(self._replay)
                    thread.shutdown(wait=False)

    def _replay(self) -> "tuple[Ruling, Checked | None]":
        from repro.check.replay import replay

        shown_path = Path(os.path.relpath(self.path, self.config.invocation_params.dir))
        return replay(self._harness, self._record, shown_path)

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.xfail.Exception):
            return str(excinfo.value)  # pytest would spend 0.1 s on a traceback that it does not show
        if isinstance(excinfo.value, HarnessError):
            return f"the harness failed, which says nothing about the case: {excinfo.value}"
        if isinstance(excinfo.value, InputError):
            return f"{self.path}: {excinfo.value}"
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
