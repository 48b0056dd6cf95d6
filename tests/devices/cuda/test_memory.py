"""The budget of a GPU's memory, against a fake of the three calls that it makes."""

from types import SimpleNamespace

import pytest
from filelock import FileLock, Timeout

from repro.devices.cuda import memory
from repro.devices.cuda.device import context_budget
from repro.devices.cuda.messages import GpuMemory

GIB, THREADS = 1 << 30, 132 * 2048


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    state = SimpleNamespace(stack=1024, free=8 * GIB, lock=str(tmp_path / "lock"))
    runtime = SimpleNamespace(
        cudaLimitStackSize=0,
        deviceGetLimit=lambda limit: state.stack,
        deviceSetLimit=lambda limit, value: setattr(state, "stack", value),
        memGetInfo=lambda: (state.free, 80 * GIB),
    )
    monkeypatch.setattr(memory, "runtime", runtime)
    monkeypatch.setattr(memory, "resident_threads", lambda: THREADS)
    return state


def test_a_large_launch_runs_alone_and_hands_its_memory_back_even_if_it_fails(gpu):
    with pytest.raises(KeyError), memory.room_for(1000, 8192, gpu.lock):
        gpu.stack = 8192
        with pytest.raises(Timeout):
            FileLock(gpu.lock).acquire(timeout=0)
        raise KeyError
    assert gpu.stack == 1024
    assert FileLock(gpu.lock).acquire(timeout=0)


@pytest.mark.parametrize(
    ("buffers", "local", "figure"),
    [(0, 16384, "16,384 bytes .* 4,224 MiB.* 8,192 MiB"), (9 * GIB, 0, "9,216 MiB")],
)
def test_what_does_not_fit_is_refused_with_the_figure(gpu, buffers, local, figure):
    with pytest.raises(memory.NoRoom, match=figure), memory.room_for(buffers, local, gpu.lock):
        pass


@pytest.mark.parametrize(
    "local", [1024, 600 << 10], ids=["within the usual stack", "for the driver to refuse"]
)
def test_what_reserves_nothing_waits_for_nobody(gpu, local):
    gpu.free = 0
    with memory.room_for(1000, local, gpu.lock):
        assert FileLock(gpu.lock).acquire(timeout=0)


@pytest.mark.parametrize(
    ("free", "threads", "jobs", "contexts"),
    [
        (78, THREADS, 16, 20),
        (78, THREADS, 4, 12),
        (7.5, THREADS, 16, 7),
        (7.5, 46 * 1536, 16, 14),
        (1, THREADS, 16, 5),
    ],
)
def test_contexts_fit_what_is_free(free, threads, jobs, contexts):
    budget = context_budget(GpuMemory(int(free * GIB), threads), jobs, 16)
    assert sum(budget.values()) == contexts
    assert min(budget.values()) >= 1
