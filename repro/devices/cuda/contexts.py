"""How many CUDA contexts a harness may hold, and for what. Each takes over 500 MiB of an H100."""

from repro.devices.cuda.messages import GpuMemory

FRESH = "fresh"  # the contexts of processes that run one kernel; the other uses are pools of warm workers
_SHARE_OF_FREE = 0.7  # the rest is for kernels, and for the GPU's other users
_FIXED_BYTES = 256 << 20
_BYTES_A_THREAD = 1536  # each resident thread's stack, and a sanitizer's records


def context_budget(memory: GpuMemory, jobs: int, cores: int) -> dict[str, int]:
    """By use, at least one of each. Harnesses that share a machine's cores share its GPU in proportion."""
    # A run takes milliseconds, so most warm workers stand by for the next trap.
    warm, sanitizers = min(4, 2 + jobs // 8), min(3, 1 + jobs // 8)
    budget = {FRESH: 6, "fork": warm, "spawn": warm, "memcheck": sanitizers, "racecheck": sanitizers}
    each = _FIXED_BYTES + _BYTES_A_THREAD * memory.resident_threads
    # The context that measured what is free has gone; that of the parent which has initialised CUDA comes.
    affordable = (memory.free_bytes + each) * _SHARE_OF_FREE * min(1, jobs / cores) // each - 1
    while sum(budget.values()) > max(affordable, len(budget)):
        budget[max(budget, key=lambda use: budget[use])] -= 1
    return budget
