import pytest

from repro.model.verdict import Access


def test_a_misaligned_store_names_buffer_offset_width_block_thread_and_line(run_body):
    seen = run_body(
        "__shared__ alignas(64) float tile_ptr[64];\n"
        "/* two\nlines */ if (i == 73)\n"
        "  *(float4*)(tile_ptr + t) = make_float4(1, 2, 3, 4);"
    )
    assert seen.rule == "misaligned-access"
    assert seen.evidence.accesses == (
        Access("write", "shared", "tile", 36, 16, (1, 0, 0), (9, 0, 0), "copy", 5),
    )


@pytest.mark.parametrize(
    ("statement", "kind", "space", "buffer", "offset"),
    [
        ("float unused = in[128];", "read", "global", "in", 512),
        ("out[-1] = 0;", "write", "global", "out", -4),
        ("out[100000000] = 0;", "write", "global", "out", 400000000),
        ("float unused = max(in[-2], 0.f);", "read", "global", "in", -8),
        ("take(*(float2*)(in + 128));", "read", "global", "in", 512),
        ("first[5] = 0;", "write", "shared", "first", 20),
        ("float4 unused = *(float4*)(first + 4);", "read", "shared", "first", 16),
        ("float unused = second[-1][1];", "read", "shared", "second", -4),
        ("dynamic[10] = 0;", "write", "shared", "dynamic", 40),
        ("own[3] = 0;", "write", "local", "own", 12),
        ("own[8] = 0;", "write", "local", "own", 32),
        ("float unused = filled[2];", "read", "local", "filled", 8),
    ],
)
def test_an_overrun_is_found_though_the_output_is_right(run_body, statement, kind, space, buffer, offset):
    seen = run_body(
        "__shared__ alignas(16) float first[5], second[2][2]; extern __shared__ float dynamic[];"
        f"float own[3], filled[] = {{1, 2}}; out[i] = in[i];\nif (i == 70) {{ {statement} }}",
        before="__device__ void take(float2) {} ",
        dynamic=40,
    )
    (access,) = seen.evidence.accesses
    assert seen.rule == f"out-of-bounds-{kind}"
    assert (access.space, access.buffer, access.offset, access.line) == (space, buffer, offset, 3)
    assert "output was right" in seen.evidence.notes[-1]


def test_a_half_vector_is_checked_as_one_access(run_body):
    before = "#include <cuda_fp16.h>\nstruct __align__(8) half4 { half x, y, z, w; };"
    seen = run_body("*(half4*)(out + 2) = *(half4*)in;", before=before, dtype="float16")
    assert (seen.rule, seen.evidence.accesses[0].width) == ("misaligned-access", 8)


def test_a_misaligned_access_outranks_faults_that_came_before_it(run_body):
    seen = run_body("out[0] = i; out[128] = in[-1]; if (i == 64) *(float2*)(out + 1) = make_float2(0, 0);")
    assert seen.rule == "misaligned-access"


def test_the_process_runs_the_next_kernel_after_a_wild_pointer(run_body):
    assert run_body("*(float*)nullptr = 1;").rule == "out-of-bounds-write"
    assert run_body("out[i] = in[i];").outcome == "pass"


@pytest.mark.parametrize(
    "body",
    [
        "__shared__ float tile[64]; if (!blockIdx.x) tile[t] = 0; out[i] = in[i] + tile[t];",
        "float own[1]; if (!i) own[0] = 0; out[i] = in[i] + own[0];",
        "float own[1]; out[i] = max(in[i], own[0]);",
    ],
)
def test_unwritten_memory_gives_a_wrong_result(run_body, body):
    assert run_body(body).rule == "wrong-values"


@pytest.mark.parametrize(
    ("body", "dtype"),
    [
        ("float sum; sum += in[i]; out[i] = sum;", "float32"),
        ("int one = 1, best; if (in[i] > best) best = in[i]; out[i] = best * one;", "int32"),
        ("struct Sum { float all; }; Sum sum; out[i] = in[i] + sum.all;", "float32"),
        ("bool found; if (in[i] > 99) found = true; out[i] = found ? in[i] : 0;", "int32"),
        ("int own[1]; out[i] = max(own[0], in[i]);", "int32"),
        ("__shared__ float s[64]; out[i] = s[t] > in[i] ? s[t] : in[i];", "float32"),
        ("extern __shared__ int s[]; out[i] = in[i] * (s[t] < 0);", "int32"),
    ],
)
def test_an_unset_value_shows_where_nan_would_not(run_body, body, dtype):
    assert run_body(body, dtype=dtype, dynamic=256).rule == "wrong-values"


def test_an_unset_value_that_reaches_no_output_is_harmless(run_body):
    assert run_body("float own[2], spare; own[0] = in[i]; spare = own[1]; out[i] = own[0];").outcome == "pass"


def test_a_changed_input_is_located(run_body):
    seen = run_body("out[i] = in[i];\nif (i == 70) in[i] = 0;")
    (access,) = seen.evidence.accesses
    assert (seen.rule, access.buffer, access.offset, access.line) == ("out-of-bounds-write", "in", 280, 3)


@pytest.mark.parametrize("body", ["out[i] = in[i] * 1e10f;", "out[i] = in[i] << (t + 32);"])
def test_arithmetic_that_a_gpu_does_otherwise_is_not_checked(run_body, body):
    assert run_body(body, dtype="int32").outcome == "not_checked"
