"""The pytest plugin. Every pytest run loads it, so it imports nothing slow until a test needs it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from repro.model.settings import EXECUTOR_CHOICES
from repro.pytest_plugin.cases import CaseFile, CaseItem
from repro.pytest_plugin.checked import NothingChecked, note_checked
from repro.pytest_plugin.fuzzing import FuzzControl, run_shard
from repro.pytest_plugin.session import close_harness, harness_for

if TYPE_CHECKING:
    from repro.check.harness import Harness


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("kernel-repro").addoption
    add("--require-gpu", action="store_true", help="what this machine cannot check is an error, not a skip")
    add("--repro-executor", choices=EXECUTOR_CHOICES, default="auto", help="what runs the kernels")
    add("--tvm-python", metavar="PATH", help="lower with the TVM of another Python interpreter")
    add("--fail-on-new", action="store_true", help="fail if the fuzz test finds a fault that is not stored")
    add(
        "--fuzz-minutes",
        type=float,
        metavar="M",
        help="make the fuzz test a campaign that stores its findings",
    )
    add("--fuzz-seed", type=int, metavar="S", help="default: random")
    add("--fuzz-family", action="append", default=[], metavar="F", help="a schedule family, or module:name")
    add("--fuzz-store", metavar="DIR", help="the stored cases (default: suites/regressions)")
    add("--fuzz-out", metavar="DIR", help="for the journal and report (default: in reports/runs)")
    add("--fuzz-resume", action="store_true", help="go on with the campaign in --fuzz-out, or the latest one")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(FuzzControl(config), FuzzControl.NAME)
    config.pluginmanager.register(NothingChecked())


def pytest_unconfigure(config: pytest.Config) -> None:
    close_harness(config)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return CaseFile.from_parent(parent, path=file_path) if file_path.name.endswith(".repro.json") else None


def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> None:
    if isinstance(item, CaseItem):
        item.following = nextitem


@pytest.fixture
def repro_harness(request: pytest.FixtureRequest) -> "Harness":
    """The session's harness, set up by the command line."""
    return harness_for(request.config)


@pytest.fixture
def repro_gpu(repro_harness: "Harness") -> None:
    """Skips a test that needs a real driver where there is none."""
    if not repro_harness.runs_on_hardware:
        pytest.skip("this needs a GPU and its driver")


@pytest.fixture
def repro_fuzz(request: pytest.FixtureRequest, repro_harness: "Harness") -> Callable[[], None]:
    """Call it to fuzz: briefly, or under --fuzz-minutes as one xdist worker's share of a campaign."""

    def fuzz() -> None:
        note_checked(request.node, True)  # it fails by itself if it checks nothing
        run_shard(request.config, repro_harness)

    return fuzz
