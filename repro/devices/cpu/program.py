"""What building a kernel for the host leaves for running it."""

from typing import Literal

from repro.model.kernel import Data

# A slot is a buffer's place in the runtime: dynamic shared memory, the source's arrays, then the Kernel's.
DYNAMIC_SLOT = 0


class Slot(Data, frozen=True):
    name: str
    space: Literal["global", "shared", "local"]
    offset: int | None = (
        None  # in a block's shared memory, where its declared alignment leaves that to matter
    )


class Program(Data, frozen=True):
    library: str | None  # None where the source is interpreted
    runtime: str
    arch: str
    by_tvm: bool  # TVM lowered it, and would launch it
    waits_on_memory: bool  # through a flag or a lock, whose ordering the runtime does not follow
    slots: tuple[Slot, ...]
    functions: tuple[str, ...]  # function number N is entered through repro_entry_N
    unsupported: tuple[str, ...]  # the constructs that stop a run which reaches them
    dynamic_alignment: int
    work_to_interpret: int = 0  # accesses and rounds of loops, past which compiling is the quicker way
