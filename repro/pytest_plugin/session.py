"""The state of one pytest process: its harness, and whether it has checked anything."""

from typing import TYPE_CHECKING, Any

import pytest

from repro.model.errors import HarnessError, InputError
from repro.pytest_plugin.options import requires_gpu

if TYPE_CHECKING:
    from repro.check.harness import Harness

_HARNESS: "pytest.StashKey[Harness]" = pytest.StashKey()


def worker_input(config: pytest.Config) -> dict[str, Any]:
    """Return what the xdist controller sent, which is nothing outside a worker."""
    return getattr(config, "workerinput", {})


def harness_for(config: pytest.Config) -> "Harness":
    """Return this process's harness. Under --require-gpu, fail the test's set-up if there is no GPU."""
    from repro.check.harness import Harness
    from repro.devices.cuda.device import CudaDevice
    from repro.model.settings import Settings, usable_cores

    require_gpu = requires_gpu(config)
    if _HARNESS not in config.stash:
        position, neighbours = worker_input(config).get("repro_place", (0, 1))
        settings = Settings(
            executor=CudaDevice.name if require_gpu else config.getoption("repro_executor"),
            tvm_python=config.getoption("repro_tvm_python"),
            jobs=max(1, usable_cores() // neighbours),
            device=position,
            target=config.getoption("repro_target"),
            arch=config.getoption("repro_arch"),
            rpc=config.getoption("repro_rpc"),
            rpc_key=config.getoption("repro_rpc_key"),
        )
        config.stash[_HARNESS] = Harness(settings)
        config.stash[_HARNESS].start_ahead()
    harness = config.stash[_HARNESS]
    if require_gpu:
        try:
            harness.require_executor()
        except (HarnessError, InputError) as error:
            raise pytest.fail.Exception(f"--require-gpu: {error}", pytrace=False) from None
    return harness


def close_harness(config: pytest.Config) -> None:
    if _HARNESS in config.stash:
        config.stash[_HARNESS].close()
        del config.stash[_HARNESS]


_PROPERTY = "repro_checked"  # a test's properties reach the xdist controller with its report


def note_checked(item: pytest.Item, was_checked: bool) -> None:
    item.user_properties.append((_PROPERTY, was_checked))


class NothingChecked:
    """Hooks that fail a session whose stored cases were all skipped. One that has none is left alone."""

    def __init__(self) -> None:
        self._checked: list[object] = []

    @property
    def _all_skipped(self) -> bool:
        return bool(self._checked) and not any(self._checked)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self._checked += [value for name, value in report.user_properties if name == _PROPERTY]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if (
            self._all_skipped
            and session.exitstatus == pytest.ExitCode.OK
            and not worker_input(session.config)
        ):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._all_skipped:
            why = f"this machine could check none of the {len(self._checked)} stored cases"
            terminalreporter.write_line(f"kernel-repro: nothing was checked: {why}", red=True)
