"""The reducer's pass over a kernel that TVM ships. Only its parameters change, so it stays TVM's own."""

from functools import partial

from repro.compilers.tvm.edits.candidate import Candidate, Edits
from repro.model.edit import Edit
from repro.model.workloads.shipped import Shipped


def simpler_parameters(candidate: Candidate) -> Edits:
    workload = candidate.case.workload
    for simpler in workload.simpler() if isinstance(workload, Shipped) else ():
        yield Edit(simpler, partial(candidate.with_case, workload=simpler, steps=simpler.steps))
