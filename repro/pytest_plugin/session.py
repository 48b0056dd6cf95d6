"""One harness for each pytest process."""

from typing import TYPE_CHECKING, Any

import pytest

from repro.model.errors import HarnessError, InputError
from repro.pytest_plugin.options import requires_gpu

if TYPE_CHECKING:
    from repro.check.harness import Harness

_HARNESS: "pytest.StashKey[Harness]" = pytest.StashKey()


def worker_input(config: pytest.Config) -> dict[str, Any]:
    """What the xdist controller sent; empty outside a worker."""
    return getattr(config, "workerinput", {})


def harness_for(config: pytest.Config) -> "Harness":
    """Under --require-gpu it fails the calling test's set-up where there is no GPU."""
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
