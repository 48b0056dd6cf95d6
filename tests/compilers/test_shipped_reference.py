"""The meanings of the shipped kernels, against the kernels of the installed TVM."""

import pytest
from msgspec.structs import replace

from repro.compilers.tvm.shipped import own_fault
from repro.model.case import Case
from repro.model.cell import FORK
from repro.model.workloads.shipped import Shipped

TWO = (5, 20), (3, 3)


def check(harness, workload):
    return harness.check(Case(workload, workload.steps, scheduled_by_tvm=True), cells=[FORK])


@pytest.mark.parametrize(
    "workload",
    [
        Shipped("paged_decode", 80, ((1, 20), (1, 9)), group=3, page_size=5, sliding=True, rotary=True),
        Shipped("ragged_prefill", 32, TWO, kv_heads=2, rest=16, causal=True),
        Shipped("latent_prefill", 32, TWO, "bfloat16", group=2, rest=16),
        Shipped("padded_prefill", 32, ((5, 0), (3, 0)), causal=True),
        Shipped("paged_tree_attention", 32, TWO, spare_nodes=64),
        Shipped("kv_append", 128, TWO, sliding=True),
        Shipped("latent_kv_fetch", 64, TWO),
        Shipped("page_copy", 64, TWO, kv_heads=2),
        Shipped("kv_compaction", 64, TWO, page_size=8),
        Shipped("rope", 64, TWO, "float32", rest=16, scaling="llama4"),
    ],
    ids=lambda workload: workload.kernel,
)
def test_a_sound_kernel_agrees_with_its_meaning(harness, workload):
    verdict = check(harness, workload).verdict
    assert (verdict.outcome, verdict.reference) == ("pass", "numpy")


def test_a_kernel_that_loses_one_key_of_many_does_not_pass(harness):
    workload = Shipped("paged_decode", 64, ((1, 60),))
    kernel = check(harness, workload).kernel
    assert kernel.source.count("length_info_ptr[") == 1
    short = replace(kernel, source=kernel.source.replace("length_info_ptr[", "-1 + length_info_ptr["))
    assert harness.check(Case(kernel=short), cells=[FORK]).verdict.fault == "wrong_result"


def test_a_width_that_the_factory_refuses_is_no_fault(harness):
    assert check(harness, Shipped("paged_prefill", 100, dtype="float32")).verdict.outcome == "rejected"


@pytest.mark.parametrize(
    ("workload", "damage"),
    [
        (Shipped("merge_state", 64), "race on S in merge_state"),
        (Shipped("merge_state", 64, group=71), "unset-output in merge_state"),
        (Shipped("tree_attention", 48, spare_nodes=64), "unsound-schedule in tree_attention"),
        (Shipped("kv_append", 128, ((9, 0),)), None),  # it is right until dlight splits its loop
    ],
)
def test_each_fault_of_a_kernel_itself_has_a_name_of_its_own(harness, workload, damage):
    failing = check(harness, workload)
    assert failing.verdict.outcome == "fault"
    cause = own_fault(harness.tvm.workers(), harness.settings, failing)
    assert (cause and cause.damage) == damage
