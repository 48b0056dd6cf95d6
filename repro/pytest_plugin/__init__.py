"""The pytest plugin. Every pytest run loads it, so it imports nothing slow until a test needs it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from repro.pytest_plugin.cases import CaseFile, CaseItem
from repro.pytest_plugin.fuzzing import FuzzControl, run_shard
from repro.pytest_plugin.options import add_options
from repro.pytest_plugin.rootdir import keep_values_apart
from repro.pytest_plugin.session import NothingChecked, close_harness, harness_for, note_checked

if TYPE_CHECKING:
    from repro.check.harness import Harness


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    add_options(parser, pluginmanager)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> None:
    keep_values_apart(early_config, parser, args)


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
    """Skips a test that needs a real CUDA driver where there is none."""
    if repro_harness.target != "cuda" or not repro_harness.runs_on_hardware:
        pytest.skip("this needs a GPU and its driver")


@pytest.fixture
def repro_fuzz(request: pytest.FixtureRequest, repro_harness: "Harness") -> Callable[[], None]:
    """Call it to fuzz: briefly, or under --fuzz-minutes as one xdist worker's share of a campaign."""

    def fuzz() -> None:
        note_checked(request.node, True)  # it fails by itself if it checks nothing
        run_shard(request.config, repro_harness)

    return fuzz
