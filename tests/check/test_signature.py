import pytest

from repro.check.titles import signature
from repro.model import workloads as w
from repro.model.case import Case
from repro.model.kernel import Kernel, Launch
from repro.model.step import Step
from repro.model.verdict import Symptom

WRONG = Symptom("wrong_result", "compare", "wrong-values")
POOL = w.Pool2d("max", 1, 1, (4, 4), (1, 1))
BOUND = (
    Step("get_sblock", {"name": "pool_max"}, ("b",)),
    Step("get_loops", {"block": "b"}, ("i", "j", "*_")),
    Step("bind", {"loop": "i", "thread_axis": "blockIdx.x"}),
)
FUSE = Step("fuse", {"loops": ["i", "j"]})
VECTORIZE = Step("vectorize", {"loop": "j"})


def read(scope):
    return Step("cache_read", {"block": "b", "read_buffer_index": 0, "storage_scope": scope}, ("cache",))


def move(op):
    return Step(op, {"block": "cache", "loop": "i"})


def annotate(key):
    return Step("annotate", {"block_or_loop": "j", "ann_key": key, "ann_val": 1})


def ending(*steps, workload=POOL):
    return signature(WRONG, Case(workload, (*BOUND, *steps))).removeprefix("wrong_result: wrong result, ")


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([], "in a plain schedule of pool2d"),
        ([FUSE], "with fuse"),
        ([read("local"), FUSE], "with a cache left in place"),
        ([read("local"), move("compute_at")], "with a cache stage"),
        ([read("local"), move("reverse_compute_at"), FUSE], "with reverse_compute_at"),
        ([read("shared"), FUSE, VECTORIZE, VECTORIZE], "with vectorize"),
        ([VECTORIZE, read("shared.dyn")], "with shared.dyn + vectorize"),
        ([Step("bind", {"loop": "j", "thread_axis": "vthread.y"})], "with vthread"),
        ([annotate("pragma_auto_unroll_max_step"), annotate("pragma_unroll_explicit")], "with unroll_pragma"),
        (
            [annotate("software_pipeline_stage"), annotate("software_pipeline_order")],
            "with software_pipeline",
        ),
    ],
)
def test_what_survives_signs_a_fault_with_no_message(steps, words):
    assert ending(*steps) == words


def test_a_stage_is_signed_alike_whatever_its_scope_and_however_it_got_it():
    scoped = Step("set_scope", {"block": "b", "buffer_index": 0, "storage_scope": "shared"})
    assert ending(scoped) == ending(read("local"), move("compute_at"))


def test_the_operator_counts_only_where_no_primitive_does():
    adaptive = w.AdaptivePool2d("avg", 2, 3, (5, 5), (2, 2))
    assert ending(workload=adaptive) == "in a plain schedule of adaptive_pool2d"
    assert ending(VECTORIZE, workload=adaptive) == ending(VECTORIZE)


def test_a_message_signs_its_fault_whatever_the_steps():
    lanes = Symptom("compiler_error", "lower", "odd-half-lanes")
    assert signature(lanes, Case(POOL, (*BOUND, VECTORIZE))) == signature(lanes, Case(POOL))


def test_a_raw_kernel_is_signed_by_the_functions_that_it_launches():
    launches = tuple(Launch(name, ()) for name in ("row_sums", "scale", "row_sums"))
    assert signature(WRONG, Case(kernel=Kernel("", (), launches))).endswith("in the kernel row_sums + scale")


def test_a_mistake_of_tvms_own_rules_is_signed_apart_from_an_authors():
    unbound = Symptom("missing_thread_binding", "lower", "unbound-stage")
    authors, tvms = (Case(POOL, BOUND, scheduled_by_tvm=flag) for flag in (False, True))
    assert signature(unbound, tvms) == f"{signature(unbound, authors)}, by TVM's own rules"
    assert signature(WRONG, tvms) == signature(WRONG, authors)
