"""The fuzz test's campaign. The controller alone keeps the ledger; workers send it their events.

A worker's own reports arrive only when its test ends, and not at all if it dies. So each worker gets an
execnet channel of its own, which also works across machines and carries the others' new defects back to it.
"""

import contextlib
import threading
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from repro.model.errors import HarnessError, InputError
from repro.pytest_plugin.distribution import SHARE_ID, campaign_scheduler, make_arguments_portable
from repro.pytest_plugin.options import is_campaign
from repro.pytest_plugin.session import worker_input
from repro.render.text import printable

if TYPE_CHECKING:
    from repro.check.harness import Harness
    from repro.fuzz.ledger import Ledger
    from repro.fuzz.shards import Coordinator
    from repro.fuzz.summary import Summary

_FIXTURE = "repro_fuzz"


class NewFaultWarning(UserWarning):
    """The fuzz test found a defect that the store does not hold."""


class FuzzControl:
    """The hooks that give each xdist worker one share of the campaign, and a channel to the Coordinator."""

    NAME = "repro-fuzz"

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._is_campaign = is_campaign(config)
        self._lock = threading.Lock()
        self._coordinator: Coordinator | None = None
        self._summary: Summary | None = None
        self._machines: list[str] = []
        self._placed: Counter[str] = Counter()

    def coordinator(self) -> "Coordinator":
        """Return the Coordinator. It is made on first use, so a run with no fuzz test writes nothing."""
        from repro.fuzz.shards import Coordinator

        with self._lock:
            self._coordinator = self._coordinator or Coordinator(_open_ledger(self._config))
            return self._coordinator

    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        shares = worker_input(self._config).get("repro_shares", 1)
        if _FIXTURE in metafunc.fixturenames and self._is_campaign and shares > 1:
            metafunc.parametrize(_FIXTURE, range(shares), indirect=True, ids=SHARE_ID.format)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Put fuzz tests first: they are the longest, and each worker's first test is dealt out singly."""
        fuzz_tests = [item for item in items if _FIXTURE in getattr(item, "fixturenames", ())]
        items.sort(key=lambda item: item not in fuzz_tests)
        # pytest-timeout's name depends on how it was loaded, and its hooks do not.
        if self._is_campaign and hasattr(self._config.hook, "pytest_timeout_set_timer"):
            for item in fuzz_tests:
                item.add_marker(pytest.mark.timeout(0))

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        return campaign_scheduler(config, log) if self._is_campaign else None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: list[Any]) -> None:
        self._machines = [_machine(spec) for spec in specs]
        make_arguments_portable(self._config, specs)

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        machine = _machine(node.gateway.spec)
        node.workerinput["repro_place"] = (self._placed[machine], max(1, self._machines.count(machine)))
        self._placed[machine] += 1
        runs_every_test = self._config.getvalue("dist") == "each"
        node.workerinput["repro_shares"] = 1 if runs_every_test else len(self._machines)
        channel = node.workerinput["repro_channel"] = node.gateway.newchannel()
        channel.setcallback(lambda message: self._hear(message, channel))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> Any:
        result = yield  # xdist takes its workers down first, so every event has arrived
        if self._coordinator is not None:
            interrupted = "interrupted" if exitstatus == pytest.ExitCode.INTERRUPTED else None
            self._summary = self._coordinator.close(interrupted)
            is_bad = (
                self._summary is None
                or self._summary.error
                or (self._summary.may_have_new_defects and self._config.getoption("repro_fail_on_new"))
            )
            if self._coordinator.machine_failed and session.exitstatus <= pytest.ExitCode.TESTS_FAILED:
                session.exitstatus = pytest.ExitCode.INTERNAL_ERROR
            elif is_bad and session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
        return result

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._coordinator is not None:
            terminalreporter.section("kernel-repro fuzzing")
            lines = [f"ended early: {self._coordinator.error}"] if self._coordinator.error else []
            if self._summary is not None:
                lines += self._coordinator.ledger.summary_lines(self._summary)
            for line in lines:
                terminalreporter.write_line(printable(line))

    def _hear(self, message: bytes, channel: Any) -> None:
        """Pass a worker's message on. Any error is sent back, since execnet's thread would lose it."""

        def send(reply: bytes) -> None:
            with contextlib.suppress(OSError):  # that worker has gone
                channel.send(reply)

        try:
            self.coordinator().hear(id(channel), message, send)
        except Exception as error:  # the worker would wait for an answer for ever
            from repro.fuzz.shards import Abort, encode

            send(encode(Abort(str(error) if isinstance(error, InputError | OSError) else repr(error))))


def run_shard(config: pytest.Config, harness: "Harness") -> None:
    """Run this process's share of the campaign, and report new defects as a failure or as warnings."""
    from repro.fuzz.shards import Shard

    channel = worker_input(config).get("repro_channel")
    try:
        if channel is None:
            control = config.pluginmanager.getplugin(FuzzControl.NAME)
            assert isinstance(control, FuzzControl)
            shard = Shard(lambda message: control.coordinator().hear(0, message, shard.hear))
        else:
            shard = _remote_shard(config, channel)
        receipt = shard.run(harness)
    except (HarnessError, InputError, OSError) as error:
        raise pytest.fail.Exception(f"fuzzing could not go on: {error}", pytrace=False) from None
    if receipt.nothing_checked:
        pytest.fail(printable(receipt.nothing_checked), pytrace=False)
    lines = [f"{title}  ({path})" for title, path in receipt.new]
    if lines and config.getoption("repro_fail_on_new"):
        pytest.fail("new defects:\n" + "\n".join(lines), pytrace=False)
    for line in lines:
        warnings.warn(NewFaultWarning(line), stacklevel=3)


def _open_ledger(config: pytest.Config) -> "Ledger":
    from repro.fuzz.planning import Options, ledger_opener, short_ledger

    def folder(option: str) -> Path | None:
        given = config.getoption(option)
        return config.invocation_params.dir / given if given else None

    options = Options(
        seed=config.getoption("repro_fuzz_seed"),
        families=config.getoption("repro_fuzz_family"),
        minutes=config.getoption("repro_fuzz_minutes"),
        store=folder("repro_fuzz_store"),
        out=folder("repro_fuzz_out"),
        resume=config.getoption("repro_fuzz_resume"),
        target=config.getoption("repro_target"),
        arch=config.getoption("repro_arch"),
        root=config.rootpath,
    )
    return ledger_opener(options)() if is_campaign(config) else short_ledger(options)


def _remote_shard(config: pytest.Config, channel: Any) -> Any:
    """Return this worker's Shard. There is only one, since a channel takes only one callback."""
    from repro.fuzz.shards import Shard

    shared = worker_input(config)
    if "repro_shard" not in shared:
        shared["repro_shard"] = Shard(channel.send)
        channel.setcallback(shared["repro_shard"].hear)
    return shared["repro_shard"]


def _machine(spec: Any) -> str:
    return str(spec.ssh or (spec.socket or "localhost:").rpartition(":")[0])
