"""A Case: a workload, its schedule and a target; or a raw Kernel."""

import re
from typing import Any, Literal

import msgspec

from repro.model.cause import Blame
from repro.model.cell import Cell
from repro.model.errors import InputError
from repro.model.kernel import Data, Kernel
from repro.model.passes import PASS_OPTIONS as PASS_OPTIONS
from repro.model.passes import TARGET_ATTRIBUTES
from repro.model.plain import as_builtin
from repro.model.settings import ARCH_PATTERN, TargetKind
from repro.model.step import Step, check_steps
from repro.model.workloads import Graph, TVMScript, Workload

_ARCH = re.compile(f"native|newer|{ARCH_PATTERN}")
_DOTTED_NAME = re.compile(r"[A-Za-z_][\w.]{0,99}", re.ASCII)


class Target(Data, frozen=True):
    """What a case is built for, and with which options of TVM's passes.

    `arch` is `native` (the device's; sm_90 with none), `newer` (than the device) or a name like sm_80. NVRTC
    compiles for it, and TVM lowers for it unless `attributes` has an `arch`. The `kind` opencl has no
    architecture, image or attribute to choose.
    """

    arch: str = "native"
    image: Literal["cubin", "ptx"] = "cubin"
    pass_options: tuple[str, ...] = ()
    unaligned_shared: bool = False  # declare static shared arrays as TVM did up to 0.24
    attributes: dict[str, int | str] = {}  # noqa: RUF012 (of TVM's target)
    # The rest of a PassContext.
    pass_config: dict[str, bool | int | dict[str, bool | int]] = {}  # noqa: RUF012
    disabled_passes: tuple[str, ...] = ()
    required_passes: tuple[str, ...] = ()
    opt_level: int = 2
    kind: TargetKind = "cuda"

    def __post_init__(self) -> None:
        if not _ARCH.fullmatch(self.arch):
            raise InputError(f"arch must be native, newer or a name like sm_80, not {self.arch[:40]!r}")
        is_plain = (self.arch, self.image, self.unaligned_shared, self.attributes) == (
            "native",
            "cubin",
            False,
            {},
        )
        if self.kind != "cuda" and not is_plain:
            raise InputError(
                f"arch, image, unaligned_shared and attributes are for cuda, not for {self.kind}"
            )
        if unknown := set(self.pass_options) - PASS_OPTIONS:
            raise InputError(f"{min(unknown)[:60]!r} is not one of {', '.join(sorted(PASS_OPTIONS))}")
        for name, value in self.attributes.items():
            is_valid = re.fullmatch(ARCH_PATTERN, str(value)) if name == "arch" else type(value) is int
            if name not in TARGET_ATTRIBUTES or not is_valid:
                raise InputError(f"{name[:60]!r}: {str(value)[:40]!r} is no attribute of a CUDA target")
        for name in (*self.pass_config, *self.disabled_passes, *self.required_passes):
            if not _DOTTED_NAME.fullmatch(name):
                raise InputError(f"{name[:60]!r} cannot name a pass or its option")

    def __hash__(self) -> int:
        return hash(msgspec.json.encode(self, order="sorted", enc_hook=as_builtin))

    def pass_context(self) -> dict[str, Any]:
        """Return the arguments of TVM's PassContext that differ from its defaults."""
        arguments = {
            "config": dict.fromkeys(self.pass_options, True) | self.pass_config,
            "disabled_pass": list(self.disabled_passes),
            "required_pass": list(self.required_passes),
        }
        level = {} if self.opt_level == 2 else {"opt_level": self.opt_level}
        return level | {name: value for name, value in arguments.items() if value}

    def tvm_attributes(self, arch: str) -> dict[str, Any]:
        """Return the attributes of the target that TVM lowers for, when the kernel is compiled for `arch`."""
        return {"arch": arch} | self.attributes if self.kind == "cuda" else {"kind": self.kind}


class Case(Data, frozen=True):
    """One thing to check: a workload with its schedule and target, or else a raw kernel."""

    workload: Workload | None = None
    steps: tuple[Step, ...] = ()
    target: Target = Target()
    kernel: Kernel | None = None
    cell: str | None = None  # selects the cell that decides the outcome, such as "fork:cuda"
    # The steps are TVM's own choice (MetaSchedule, dlight), so even unbound work is the compiler's.
    scheduled_by_tvm: bool = False

    def __post_init__(self) -> None:
        if (self.workload is None) == (self.kernel is None):
            raise InputError("a case needs either a workload or a raw kernel")
        if self.kernel is not None and self.steps:
            raise InputError("a raw kernel cannot have steps")
        if isinstance(self.workload, Graph) and self.steps:
            raise InputError("a graph cannot have steps: TVM's default pipeline schedules it")
        if self.cell is not None:
            Cell.parse(self.cell)
            if self.target.kind != "cuda":
                raise InputError(f"a cell is for cuda, not for {self.target.kind}")
        check_steps(self.steps)

    @property
    def is_raw(self) -> bool:
        """Whether it is a raw kernel, which no compiler under test has a part in."""
        return self.kernel is not None

    @property
    def author(self) -> Blame:
        """Who is to blame for an error in the workload itself: its user, or the compiler that ships it."""
        return "schedule" if isinstance(self.workload, TVMScript) and not self.workload.by_tvm else "compiler"


class Rewritten(Case, frozen=True):
    """A workaround to try: a case with rewrites, by name, `before` and `after` its steps.

    Its reference is still that of the workload. No case file holds one.
    """

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class Draw(Data, frozen=True):
    """What a family's strategy may yield in place of a bare Case, to say where the case came from."""

    case: Case
    knobs: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)
    wrong_on_purpose: str | None = None  # such as "a stage left unbound"
