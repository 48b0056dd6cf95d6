"""Each primitive is drawn and each pass changes the IR, unless it is listed here with the reason."""

import itertools
import random

import pytest

from benchmarks.reach import passes_of
from generators import free
from generators.drawing import draw_forever
from generators.families import load_families
from repro.fuzz.corpus.choosing import choose
from repro.model.features import feature
from repro.model.primitives import EXPANDED, PRIMITIVES

MOST_LOWERED = 150  # some thirty are enough as a rule, and the test stops there

UNDRAWN_PRIMITIVES = {
    # It makes a block's declared accesses false, so whatever then breaks is the schedule's fault.
    "unsafe_hide_buffer_access",
    # It only picks a loop for compute_at, which `free` draws at every loop.
    "sample_compute_location",
    # They change nothing, and `free` knows its blocks by name. MetaSchedule's traces use the first.
    "get_child_blocks",
    "get_output_blocks",
}

# Three more passes never run, since no family sets their options: InstrumentBoundCheckers and
# InstrumentProfileIntrinsics only instrument, and the CPU executor does not run the PTX of InjectPTXLDG32.
IDLE_PASSES = {
    # No primitive makes its attribute statement, double_buffer_scope. The block annotation of that name is
    # for InjectSoftwarePipeline, and LowerOpaqueBlock drops it earlier in the pipeline.
    "InjectDoubleBuffer",
    # It needs a Select with a load in a branch; operators and primitives guard loads with if_then_else.
    "RewriteUnsafeSelect",
    # No operator or primitive makes a break or a continue.
    "AnnotateIrregularLoop",
    # The permuted layout is made for ldmatrix, which the CPU executor does not run.
    "InjectPermutedLayout",
    # The scopes m16n8k8.* need PTX's mma intrinsics; tensor-core cases use wmma.
    "TransformMmaBufferLayout",
    # No soundness rule says which indices the scope `warp` allows, so a fault there could not be blamed.
    "LowerWarpMemory",
    # No named operator has float8.
    "FP8ComputeLegalize",
    "FP8StorageLegalize",
    # They concern Hexagon's memory.
    "LowerVtcmAlloc",
    "VerifyVTCMLimit",
    # They change no function: one only checks, and the other sorts functions into host and device.
    "VerifyMemory",
    "Filter",
}


def traits(case):
    """What may switch a pass on."""
    words = {word for step in case.steps for word in (feature(step), step.args.get("storage_scope"))}
    plain = case.workload.plain()
    words |= {*case.target.pass_options, *case.target.attributes, plain.get("dtype"), "sizes" in plain}
    return {("trait", f"{one} {other}") for one in words for other in words & {one, "shared.dyn"}}


@pytest.fixture(scope="module")
def cases():
    """Cases of `tensor_core`, and of `free` with each feature on for half, so that few are enough."""

    def drawn(family, count):
        draws = draw_forever(load_families([family]), 0, "reach")
        return [each.draw.case for each in itertools.islice(draws, count)]

    workloads, chance = [case.workload for case in drawn("free", 200)], random.Random(0)
    found = drawn("tensor_core", 16)
    for seed in range(2000):
        features = frozenset(name for name, share in free.FEATURES.items() if share and chance.random() < 0.5)
        found.append(free.schedule(chance.choice(workloads), features, 3, seed).case)
    own = (case for case in found if not EXPANDED & {step.op for step in case.steps})
    return sorted(own, key=lambda case: len(case.steps))


def test_each_primitive_is_drawn_or_listed(cases):
    drawn = {step.op for case in cases for step in case.steps}
    assert PRIMITIVES.keys() - EXPANDED - drawn == UNDRAWN_PRIMITIVES


def test_each_pass_changes_the_ir_or_is_listed(cases, harness):
    covering = choose({case: traits(case) for case in cases}, [], lambda case: True)
    asynchronous = (case for case in cases if "tirx.use_async_copy" in case.target.pass_options)
    winograds = (each.draw.case for each in draw_forever(load_families(["autotvm_winograd"]), 0, "reach"))
    winograd = next(case for case in winograds if case.workload.tile == 2)  # for RemoveNoOp; 4 is far slower
    changes = {}
    for case in itertools.islice(itertools.chain([winograd], covering, asynchronous), MOST_LOWERED):
        for name, changed in passes_of(harness, case).items():
            short = name.rpartition(".")[2]
            changes[short] = changes.get(short, False) or changed
        unchanged = {name for name, changed in changes.items() if not changed}
        if {"InjectPTXAsyncCopy", "LowerIntrin"} <= changes.keys() and unchanged <= IDLE_PASSES:
            break
    assert unchanged == IDLE_PASSES
