"""The wmma calls. test_every_device.py has the alignments, which a GPU must confirm."""

import pytest
from matrix_kernels import ROOM, Place, product

SHARED, COLUMNS = Place("shared"), Place("shared", "col", padding=16)
LOAD_C = "wmma::load_matrix_sync(fc[0], c + 0, 16, wmma::mem_row_major);"
MULTIPLY = "wmma::mma_sync(fc[0], fa[0], fb[0], fc[0]);"


@pytest.mark.parametrize("shape", [(16, 16, 16), (32, 8, 16), (8, 32, 16)])
@pytest.mark.parametrize(
    ("factors", "sums", "by_columns"),
    [
        ("float16", "float16", "ad"),
        ("float16", "float32", "bc"),
        ("bfloat16", "float32", ""),
        ("int8", "int32", "abcd"),
        ("uint8", "int32", "b"),
    ],
)
def test_every_type_shape_and_layout_multiplies(execute, shape, factors, sums, by_columns):
    places = dict.fromkeys(by_columns, Place("shared", "col"))
    assert execute(product(factors, sums, shape, **places)).outcome == "pass"


def test_a_fragments_elements_can_be_filled_and_changed(execute):
    edit = """decltype(fc[0].x[0] + 0) one = 1; wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
        wmma::fill_fragment(sum, one); wmma::mma_sync(sum, fa[0], fb[0], sum);
        for (int i = 0; i < sum.num_elements; ++i) fc[0].x[i] += sum.x[i] - one;"""
    assert execute(product(edit=(MULTIPLY, edit))).outcome == "pass"


@pytest.mark.parametrize(
    ("changes", "rule", "buffer"),
    [
        ({"a": Place(offset=ROOM - 240)}, "out-of-bounds-read", "a"),
        ({"d": Place("shared", padding=56)}, "out-of-bounds-write", "d_tile"),
        ({"edit": ("sync(fb[0],", "sync(fb[1],")}, "out-of-bounds-write", "fb"),
        ({"edit": ("fa[0], fb[0]", "fa[1], fb[0]")}, "out-of-bounds-read", "fa"),
        ({"a": SHARED, "threads": 64, "edit": ("__syncthreads();", "")}, "shared-race", "a_tile"),
        ({"d": SHARED, "edit": ("__syncthreads(); for", "for")}, "shared-race", "d_tile"),
        ({"d": Place(padding=-8)}, "global-race", "d"),
    ],
)
def test_what_the_calls_touch_is_checked(execute, changes, rule, buffer):
    seen = execute(product(**changes))
    assert (seen.rule, seen.evidence.accesses[0].buffer) == (rule, buffer)


def test_a_call_waits_for_what_its_own_warp_wrote(execute):
    assert execute(product(a=SHARED, b=COLUMNS, edit=("__syncthreads();", ""))).outcome == "pass"


@pytest.mark.parametrize("sums", ["float16", "float32", "int32"])
def test_a_sum_that_was_never_begun_is_a_wrong_result(execute, sums):
    kernel = product("int8" if sums == "int32" else "float16", sums, edit=(LOAD_C, ""))
    mismatch = execute(kernel).evidence.mismatch
    assert mismatch.differing == 256
    assert mismatch.got == "nan" or int(mismatch.got) < -(10**9)


@pytest.mark.parametrize(
    ("changes", "words", "line"),
    [
        ({"edit": (MULTIPLY, f"if (t < 16) {MULTIPLY}")}, "thread (16, 0, 0) of its warp does not make", 14),
        ({"edit": (MULTIPLY, f"if (t == 5) return; {MULTIPLY}")}, "(5, 0, 0) of its warp does not make", 14),
        ({"edit": ("a + 0", "a + t / 16 * 16")}, "(16, 0, 0) of its warp makes with another pointer", 11),
        ({"edit": ("b + 0, 16", "b, 16 << t % 2")}, "(1, 0, 0) of its warp makes with another", 12),
        ({"threads": 16}, "in a warp of fewer than 32 threads", 11),
    ],
)
def test_all_32_lanes_must_make_the_same_call(execute, changes, words, line):
    seen = execute(product(**changes))
    assert (seen.rule, seen.evidence.line) == ("barrier-divergence", line)
    assert words in seen.evidence.message


def test_alignment_that_only_the_guide_asks_for_gets_a_note(execute):
    assert execute(product(a=Place("shared", offset=16, padding=8))).evidence.notes == ()
    seen = execute(product(a=Place("shared", offset=8)))
    assert seen.outcome == "pass"
    assert "loads a matrix at byte 16 of a_tile with a stride of 32 bytes" in seen.evidence.notes[0]


def test_a_matrix_in_local_memory_traps(execute):
    seen = execute(
        product(
            edit=("wmma::load_matrix_sync(fa[0], a + 0", "half own[256]; wmma::load_matrix_sync(fa[0], own")
        )
    )
    assert (seen.rule, "local memory" in seen.evidence.message) == ("launch-failed", True)
