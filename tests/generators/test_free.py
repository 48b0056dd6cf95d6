import random
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from generators import free
from generators.drawing import hypothesis_home
from repro.check.harness import Harness
from repro.model.settings import Settings
from repro.model.workloads import Conv2d, Pool2d

PRIMITIVES = {
    *("split", "fuse", "reorder", "bind", "vthread.x", "vectorize", "unroll", "pragma_auto_unroll_max_step"),
    *("cache_read", "cache_write", "compute_at", "reverse_compute_at", "shared.dyn", "storage_align"),
    *("decompose_reduction", "decompose_padding", "rfactor", "loop_partition", "pragma_loop_partition_hint"),
    *("transform_layout", "transform_block_layout", "software_pipeline_stage", "double_buffer_scope"),
    *("pad_einsum", "reindex"),
}


def draw_batch(number, size):
    draws = []

    @seed(number)
    @settings(
        max_examples=size,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(free.cases(random.Random(number)))
    def collect(draw):
        draws.append(draw)

    collect()
    return draws


@pytest.fixture(scope="module")
def batches(tmp_path_factory):
    with hypothesis_home(tmp_path_factory.mktemp("hypothesis")):
        return [draw_batch(number, 10) for number in range(60)]


def test_every_primitive_is_drawn(batches):
    steps = [step for batch in batches for draw in batch for step in draw.case.steps]
    words = {word for step in steps for word in (step.op, *map(str, step.args.values()))}
    assert words >= PRIMITIVES
    assert words >= {"threadIdx.x", "threadIdx.y", "threadIdx.z"}


def test_batches_leave_primitives_out(batches):
    vectorising = [
        any(step.op == "vectorize" for draw in batch for step in draw.case.steps) for batch in batches
    ]
    assert 0.25 < sum(vectorising) / len(batches) < 0.75


def test_knobs_give_the_same_schedule_again(batches):
    for draw in batches[0]:
        knobs = draw.knobs
        assert (
            free.schedule(draw.case.workload, frozenset(knobs["features"]), knobs["moves"], knobs["seed"])
            == draw
        )


def test_an_asynchronous_pipeline_switches_its_pass_on():
    features = frozenset({"cache_read", "shared", "software_pipeline", "async_copy"})
    cases = [free.schedule(Conv2d(1, 4, 4, (4, 4), (3, 3)), features, 2, number).case for number in range(60)]
    asking = [
        c for c in cases if any(s.args.get("ann_key") == "software_pipeline_async_stages" for s in c.steps)
    ]
    assert asking
    assert all("tirx.use_async_copy" in case.target.pass_options for case in asking)


def test_a_thread_may_take_an_unrolled_run_of_a_fused_loop():
    padded = Conv2d(1, 4, 4, (4, 4), (3, 3), padding=(1, 1, 1, 1))

    def unrolls(*features):
        cases = [free.schedule(padded, frozenset(features), 0, number).case for number in range(100)]
        return [step for case in cases for step in case.steps if step.op == "unroll"]

    assert unrolls("unrolled_runs")
    assert not unrolls()


def test_schedules_are_accepted_bound_and_sound(batches):
    cases = [batch[-1].case for batch in batches]
    with Harness(Settings(jobs=1)) as harness:
        lowered = [harness.tvm.lower(case, "sm_90", fresh=False) for case in cases]
    outcomes = Counter(each.stopped.outcome if each.stopped else "built" for each in lowered)
    assert outcomes["rejected"] < 0.2 * len(cases)
    assert outcomes["built"] > 0.6 * len(cases)
    assert not [each for each in lowered if each.stopped and (each.stopped.rule or "").startswith("unbound")]
    # The generator does not know the extents that TVM derives, so a rare case crosses a rule.
    assert sum(bool(each.unsound) for each in lowered) <= 2


def test_a_layout_is_never_joined_over_a_dynamic_batch():
    # Only the batch has the extent 7, which TVM does not know.
    def joins(dynamic_batch):
        pool = Pool2d("avg", 7, 2, (4, 4), (3, 3), padding=(1, 1, 1, 1), dynamic_batch=dynamic_batch)
        cases = (free.schedule(pool, frozenset({"transform_layout"}), 7, n).case for n in range(200))
        return [step for case in cases for step in case.steps if "* 7 +" in step.args.get("index_map", "")]

    assert joins(dynamic_batch=False)
    assert not joins(dynamic_batch=True)


@pytest.mark.parametrize(
    ("stride", "dilation"), [((1, 1), (1, 1)), ((1, 3), (1, 2)), ((2, 1), (1, 2)), ((2, 3), (3, 2))]
)
def test_the_tables_of_indices_are_relaid_with_the_shapes_that_tvm_gives_them(harness, stride, dilation):
    pool = Pool2d("max", 1, 1, (15, 24), (3, 2), stride=stride, dilation=dilation)
    features = frozenset({"cache_index", "cache_write", "transform_layout"})
    drawn = (free.schedule(pool, features, 7, number).case for number in range(300))
    cases = [
        case
        for case in drawn
        if any(s.args.get("index_map", "").startswith("lambda i0, i1: (i0 *") for s in case.steps)
    ]
    assert len(cases) >= 5
    for case in cases[:12]:
        stopped = harness.tvm.lower(case, "sm_90", fresh=False).stopped
        assert stopped is None or stopped.stage != "schedule", stopped
