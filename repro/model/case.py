"""A Case: a workload, its schedule and a target; or a ready Kernel."""

import re
from typing import Any, Literal

from repro.model.cell import Cell
from repro.model.errors import InputError
from repro.model.kernel import Data, Kernel
from repro.model.step import Step, check_steps
from repro.model.workloads import Workload

_ARCH = re.compile(r"native|newer|sm_\d{2,3}[af]?")
# Boolean options of TVM's PassContext that a case may switch on.
PASS_OPTIONS = frozenset(
    {
        "tirx.use_async_copy",
        "tirx.merge_static_smem",
        "tirx.disable_vectorize",
        "tirx.disable_storage_rewrite",
        "tirx.disable_cse_tir",
    }
)


class Target(Data, frozen=True):
    """`arch` is `native` (the device's; sm_90 with none), `newer` (than the device) or a name like sm_80."""

    arch: str = "native"
    image: Literal["cubin", "ptx"] = "cubin"
    pass_options: tuple[str, ...] = ()
    unaligned_shared: bool = False  # declare static shared arrays as TVM did up to 0.24

    def __post_init__(self) -> None:
        if not _ARCH.fullmatch(self.arch):
            raise InputError(f"arch must be native, newer or a name like sm_80, not {self.arch[:40]!r}")
        if unknown := set(self.pass_options) - PASS_OPTIONS:
            raise InputError(f"{min(unknown)[:60]!r} is not one of {', '.join(sorted(PASS_OPTIONS))}")


class Case(Data, frozen=True):
    workload: Workload | None = None
    steps: tuple[Step, ...] = ()
    target: Target = Target()
    kernel: Kernel | None = None
    cell: str | None = None  # selects the cell that decides the outcome, such as "fork:cuda"
    # The steps are TVM's own choice (MetaSchedule, dlight), so even unbound work is the compiler's.
    scheduled_by_tvm: bool = False

    def __post_init__(self) -> None:
        if (self.workload is None) == (self.kernel is None):
            raise InputError("a case needs either a workload or a ready kernel")
        if self.kernel is not None and self.steps:
            raise InputError("a ready kernel cannot have steps")
        if self.cell is not None:
            Cell.parse(self.cell)
        check_steps(self.steps)


class Draw(Data, frozen=True):
    """What a family's strategy may yield in place of a bare Case, to say where the case came from."""

    case: Case
    knobs: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    wrong_on_purpose: str | None = None  # such as "a stage left unbound"
