"""Slices: they agree with a whole run, and judge functions that are too large for one."""

import textwrap

import pytest
from beside_tvm import judge_large, whole_and_sliced

from repro import Conv2d, Dense

ROWS = 1 << 16


def large(body):
    header = f'def main(A: T.Buffer(({ROWS},), "int32"), B: T.Buffer(({ROWS},), "int32")):'
    return f"@T.prim_func(s_tir=True)\n{header}\n{textwrap.indent(textwrap.dedent(body), '    ')}"


def sums(term="T.Select(k < 7, A[i], 0)"):
    return large(f"""
        for i in range({ROWS}):
            B[i] = 0
            for k in range(1000):
                B[i] = B[i] + {term}
    """)


@pytest.mark.parametrize(
    "workload",
    [Conv2d(1, 3, 4, (6, 6), (3, 3), padding=(1, 1, 1, 1)), Dense(1, 64, 16)],
    ids=["tiled", "across-threads"],
)
def test_a_slice_gives_an_element_the_value_of_a_whole_run_for_less(call, workload):
    rows = call(whole_and_sliced, workload.plain(), [{"op": "apply_dlight", "args": {"rule": "default"}}])
    assert len(rows) > 3
    assert [whole[:2] for whole, _ in rows] == [sliced[:2] for _, sliced in rows]
    assert sum(sliced[2] for _, sliced in rows) < sum(whole[2] for whole, _ in rows)


def test_the_element_that_was_seen_wrong_is_followed(call):
    source = sums("T.Select(k < 7 or i == 12345, A[i], 0)")
    assert call(judge_large, source, "SERIAL", [12345]) == {
        "wrong-output": "B[12345] is 1000, and should be 7"
    }
    assert call(judge_large, sums(), "SERIAL", [12345]) == {}


def test_right_elements_prove_nothing_unless_one_was_seen_wrong(call):
    assert "too many to trace" in call(judge_large, sums("T.Select(k < 7 or i == 12345, A[i], 0)"), "SERIAL")


def test_an_overrun_is_found_far_from_every_sampled_element(call):
    found = call(judge_large, sums("T.Select(k < 7, A[T.Select(i == 12345, -1, i)], 0)"), "SERIAL")
    assert list(found) == ["read-outside"] and "at [-1]" in found["read-outside"]


def test_a_value_that_a_skipped_iteration_leaves_behind_is_computed(call):
    source = large(f"""
        carried = T.alloc_buffer((2,), "int32")
        for i in range({ROWS}):
            carried[T.Select(i == 5, 1, 0)] = 7
            for k in range(1000):
                B[i] = T.Select(i < 5, 7, carried[1])
    """)
    assert call(judge_large, source, "SERIAL", [60000]) == {}


@pytest.mark.parametrize(
    ("barrier", "kinds"), [("", {"shared-race"}), ('T.tvm_storage_sync("shared")', set())]
)
def test_the_other_threads_of_a_block_still_fill_its_shared_memory(call, barrier, kinds):
    source = large(f"""
        bx = T.launch_thread("blockIdx.x", {ROWS // 64})
        S = T.alloc_buffer((64,), "int32", scope="shared")
        tx = T.launch_thread("threadIdx.x", 64)
        S[tx] = A[bx * 64 + tx] * 7
        {barrier}
        for k in range(1000):
            B[bx * 64 + tx] = S[63 - tx]
    """)
    assert set(call(judge_large, source, "BARRIERS", [12345])) == kinds
