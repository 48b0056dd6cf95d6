"""Find the TVM schedules that break on a GPU, shrink them, and keep them as tests.

The names here are the public Python API (docs/python.md). They load on first use, because every command
and every worker imports this file.
"""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from repro.check.harness import Harness as Harness
    from repro.check.live_module import assert_correct as assert_correct
    from repro.check.live_module import check_module as check_module
    from repro.check.loading import ScriptFault as ScriptFault
    from repro.check.loading import load as load
    from repro.fix.compiling import CompileError as CompileError
    from repro.fix.compiling import compile as compile
    from repro.model.case import Case as Case
    from repro.model.case import Draw as Draw
    from repro.model.case import Target as Target
    from repro.model.cell import Cell as Cell
    from repro.model.errors import HarnessError as HarnessError
    from repro.model.errors import InputError as InputError
    from repro.model.kernel import Buffer as Buffer
    from repro.model.kernel import Kernel as Kernel
    from repro.model.kernel import Launch as Launch
    from repro.model.kernel import Scalar as Scalar
    from repro.model.kernel import Tolerance as Tolerance
    from repro.model.kernel import Values as Values
    from repro.model.settings import Settings as Settings
    from repro.model.step import Step as Step
    from repro.model.workloads import AdaptivePool2d as AdaptivePool2d
    from repro.model.workloads import BatchMatmul as BatchMatmul
    from repro.model.workloads import Conv1d as Conv1d
    from repro.model.workloads import Conv2d as Conv2d
    from repro.model.workloads import Conv3d as Conv3d
    from repro.model.workloads import Dense as Dense
    from repro.model.workloads import DepthwiseConv2d as DepthwiseConv2d
    from repro.model.workloads import GlobalPool2d as GlobalPool2d
    from repro.model.workloads import LayerNorm as LayerNorm
    from repro.model.workloads import Pool2d as Pool2d
    from repro.model.workloads import RMSNorm as RMSNorm
    from repro.model.workloads import Softmax as Softmax
    from repro.model.workloads import TransposedConv2d as TransposedConv2d
    from repro.model.workloads import TVMScript as TVMScript
    from repro.model.workloads import WinogradConv2d as WinogradConv2d
    from repro.model.workloads import WinogradWeightTransform as WinogradWeightTransform

_MODULES = {
    "check.harness": ("Harness",),
    "check.loading": ("ScriptFault", "load"),
    "check.live_module": ("assert_correct", "check_module"),
    "fix.compiling": ("CompileError", "compile"),
    "model.settings": ("Settings",),
    "model.case": ("Case", "Draw", "Target"),
    "model.cell": ("Cell",),
    "model.errors": ("HarnessError", "InputError"),
    "model.kernel": ("Buffer", "Kernel", "Launch", "Scalar", "Tolerance", "Values"),
    "model.step": ("Step",),
    "model.workloads": (
        *("Conv2d", "DepthwiseConv2d", "TransposedConv2d", "WinogradConv2d", "WinogradWeightTransform"),
        *("Pool2d", "AdaptivePool2d", "GlobalPool2d", "TVMScript"),
        *("Conv1d", "Conv3d", "Dense", "BatchMatmul", "Softmax", "LayerNorm", "RMSNorm"),
    ),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"repro.{module}"), name)
    raise AttributeError(f"module 'repro' has no attribute {name!r}")
