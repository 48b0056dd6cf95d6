import numpy as np
import pytest

TILE = "__shared__ alignas(16) float tile[64]; "
COPY = (
    'asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" :: '
    '"r"((unsigned)__cvta_generic_to_shared(tile + t)), "l"(in + i));'
    'asm volatile("cp.async.commit_group;");'
)


def wait(groups):
    return f'asm volatile("cp.async.wait_group {groups};" ::: "memory");'


def test_a_missing_barrier_names_both_accesses(run_body):
    seen = run_body(TILE + "if (t == 0) tile[3] = 1;\nif (t == 40) out[i] = tile[3];")
    assert seen.rule == "shared-race"
    assert [(a.kind, a.buffer, a.offset, a.thread, a.line) for a in seen.evidence.accesses] == [
        ("read", "tile", 12, (40, 0, 0), 3),
        ("write", "tile", 12, (0, 0, 0), 2),
    ]


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("tile[t] = 1; __syncthreads(); out[i] = tile[t ^ 1]; tile[t] = 2;", "shared-race"),
        ("tile[0] = t;", "shared-race"),
        ("tile[t] = 1; __syncwarp(); out[i] = tile[t ^ 32];", "shared-race"),
        ("tile[t] = 1; __syncwarp(t & 16 ? 0xFFFF0000 : 0xFFFF); out[i] = tile[t ^ 16];", "shared-race"),
        ("volatile float* v = tile; v[t] = 1; out[i] = v[t ^ 32];", "shared-race"),
        ("tile[t] = 1; __syncthreads(); tile[0] = t == 63 ? 2 : 1;", "shared-race"),
        (COPY + "out[i] = tile[t];", "shared-race"),
        (COPY + wait(1) + "__syncthreads(); out[i] = tile[t];", "shared-race"),
        (COPY + "__syncthreads();" + wait(0) + "out[i] = tile[t ^ 1];", "shared-race"),
        ("out[t] = i;", "global-race"),
        ("out[i] = in[i]; __syncthreads(); if (i == 64) out[i] = out[0];", "global-race"),
        ("out[i] = in[i ^ 1]; if (i == 127) in[0] = 100;", "global-race"),
        ("if (t < 32) __syncthreads(); else __syncthreads();", "barrier-divergence"),
        ("if (t < 16) __syncwarp(); __syncthreads();", "barrier-divergence"),
    ],
)
def test_unordered_accesses_are_a_fault(run_body, body, rule):
    assert run_body(TILE + body).rule == rule


@pytest.mark.parametrize(
    "body",
    [
        "tile[63 - t] = in[i ^ 63]; __syncthreads(); out[i] = tile[t];",
        "for (int j = 0; j < 64; ++j) tile[j] = in[i - t + j]; out[i] = tile[t];",
        "for (int j = 0; j < 128; ++j) out[j] = in[j];",
        "tile[t ^ 1] = in[i ^ 1]; __syncwarp(); out[i] = tile[t];",
        "if (t < 2) { tile[t] = 1; __syncwarp(3); float read = tile[t ^ 1]; } out[i] = in[i];",
        "((char*)tile)[t] = t; __syncthreads(); out[i] = in[i] + ((char*)tile)[t ^ 1] - (t ^ 1);",
        "out[i] = in[i]; if (t >= 40) return; __syncthreads();",
        "in[i] += 1; out[i] = in[i] - 1; in[i] -= 1;",
        COPY + wait(0) + "out[i] = tile[t];",
        COPY + 'asm("cp.async.commit_group;");' + wait(1) + "__syncthreads(); out[i ^ 1] = tile[t ^ 1];",
    ],
)
def test_ordered_or_harmless_accesses_pass(run_body, body):
    assert run_body(TILE + body).outcome == "pass"


def test_a_predicated_copy_fills_with_zeros_and_reads_nothing(run_body):
    seen = run_body(
        TILE
        + r"""asm volatile("{ .reg .pred p;\n setp.eq.u32 p, %3, 1;\n"
          " @p cp.async.ca.shared.global [%0], [%1], %2;\n @!p st.shared.u32 [%0], {%4};\n}"
          :: "r"((unsigned)__cvta_generic_to_shared(tile + t)), "l"(in + i + 1), "n"(4),
             "r"(int(i < 127)), "r"(0));
        asm volatile("cp.async.wait_all;"); out[i] = tile[t];""",
        lambda values: np.append(values[1:], 0),
    )
    assert seen.outcome == "pass"


def test_a_warp_reconverges_before_the_next_round_of_a_loop(run_body):
    seen = run_body(
        TILE + "out[i] = 0; for (int round = 0; round < 2; ++round) {"
        "out[i] += __popc(__activemask()); __syncthreads(); if (t == 0) ((volatile float*)tile)[0] = 1; }",
        lambda values: np.full(128, 64),
    )
    assert seen.outcome == "pass"


def test_volatile_accesses_of_a_warp_run_in_lockstep(run_body):
    steps = "".join(f"v[t] = v[t] + v[t + {distance}];" for distance in (32, 16, 8, 4, 2, 1))
    seen = run_body(
        f"{TILE} volatile float* v = tile; v[t] = in[i]; __syncthreads();"
        f"if (t < 32) {{ {steps} }} __syncthreads(); out[i] = v[0];",
        lambda values: np.repeat(values.reshape(2, 64).sum(1), 64),
    )
    assert seen.outcome == "pass"
