"""The Compiler of raw kernels, which come with their source, launches and expected output."""

from collections.abc import Sequence

from repro.compilers.protocol import CheckSource, Compiler, Lowered, Referenced
from repro.model.case import Case
from repro.model.cause import Traced
from repro.model.cell import FORK, Cell
from repro.model.checked import Checked
from repro.model.kernel import Kernel
from repro.model.workloads import Workload


class RawKernels(Compiler):
    """Hands each kernel on as it is, and starts no process."""

    @staticmethod
    def accepts(case: Case) -> bool:
        return case.is_raw

    def lower(
        self, case: Case, arch: str, fresh: bool, cell: Cell = FORK, skip_passes: Sequence[str] | None = None
    ) -> Lowered:
        return Lowered(case.kernel)

    def with_reference(self, kernel: Kernel, workload: Workload | None) -> Referenced:
        return Referenced(kernel, "stored" if kernel.has_reference else "none")

    def trace(self, failing: Checked, check_source: CheckSource, show: bool = False) -> Traced:
        return Traced(no_cause="a raw kernel has no steps to trace")
