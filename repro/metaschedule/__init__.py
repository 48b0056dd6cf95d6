"""A builder and a runner for MetaSchedule that diagnose each failure, save it as a case, and carry on.

    tune_tir(mod, target, work_dir, 1000, builder=Builder(), runner=Runner())

Unlike the rest of kernel-repro, this runs in a process that has imported tvm: the user's.
"""

from repro.metaschedule.builder import Builder
from repro.metaschedule.failures import Failure
from repro.metaschedule.runner import Runner

__all__ = ["Builder", "Failure", "Runner"]
