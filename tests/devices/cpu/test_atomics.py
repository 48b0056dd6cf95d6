"""Atomics against plain accesses, warp functions that are no barriers, and threads that wait."""

import numpy as np
import pytest

SHARED = "__shared__ int s[64], flag; "
ZEROED = SHARED + "s[t] = 0; if (t == 0) flag = 0; __syncthreads(); "


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        (SHARED + "if (t < 32) s[t] = 0; atomicAdd(&s[t % 32], 1);", "shared-race"),
        (ZEROED + "atomicAdd(&s[t % 2], 1); out[i] = s[t % 2];", "shared-race"),
        (ZEROED + "atomicMax(s, t); out[i] = s[0];", "shared-race"),
        (ZEROED + "if (t == 0) out[i] = s[0]; atomicAdd(s, 1);", "shared-race"),
        (ZEROED + "if (t == 0) s[0] = 0; else atomicAdd(s, 1);", "shared-race"),
        (ZEROED + "if (t < 63) atomicOr(s, 1); else s[0] = 1;", "shared-race"),
        (ZEROED + "if (t < 63) atomicOr(s, 0); else s[0] = 1;", "shared-race"),
        ("if (i == 0) out[0] = 0; __syncthreads(); atomicAdd(out, in[i]);", "global-race"),
        ("atomicExch(out, 1); __syncthreads(); if (i == 127) out[1] = out[0];", "global-race"),
        (SHARED + "s[t] = 1; __shfl_xor_sync(~0u, 0, 1); out[i] = s[t ^ 1];", "shared-race"),
        (SHARED + "s[t] = 1; __ballot_sync(~0u, 1); out[i] = s[t ^ 1];", "shared-race"),
        (SHARED + "s[t] = 1; __any_sync(~0u, 1); __all_sync(~0u, 1); out[i] = s[t ^ 1];", "shared-race"),
        ("out[i] = 1; __shfl_sync(~0u, 0, 0); if (t == 0) out[i] = out[i + 1] + 1;", "global-race"),
    ],
)
def test_unordered_accesses_are_a_fault(run_body, body, rule):
    assert run_body(body, dtype="int32").rule == rule


@pytest.mark.parametrize(
    "update",
    [
        "atomicMax(s, in[i]);",
        "if (in[i] > s[0]) atomicMax(s, in[i]);",
        "int old = s[0], guess; do { guess = old;"
        "old = atomicCAS(s, guess, max(guess, in[i])); } while (old != guess);",
    ],
)
def test_a_guess_that_an_atomic_settles_is_no_race(run_body, update):
    seen = run_body(
        f"{ZEROED} {update} __syncthreads(); out[i] = s[0];",
        lambda values: np.repeat(values.reshape(2, 64).max(1), 64),
        dtype="int32",
    )
    assert seen.outcome == "pass", seen


@pytest.mark.parametrize(
    ("wait", "outcome"),
    [
        ("if (t == 32) atomicExch(&flag, 1); if (t == 0) while (!atomicAdd(&flag, 0)) {}", "pass"),
        (
            "if (t == 0) while (!atomicOr(&flag, 0)) {} if (t == 1) atomicExch(&flag, 1); __syncwarp();",
            "pass",
        ),
        ("volatile int* f = &flag; if (t == 32) *f = 1; if (t == 0) while (!*f) {}", "not_checked"),
        ("if (i == 64) atomicExch(&gate, 1); if (i == 0) while (!atomicAdd(&gate, 0)) {}", "not_checked"),
    ],
)
def test_a_thread_that_waits_for_another_is_no_fault(run_body, wait, outcome):
    seen = run_body(f"{ZEROED} {wait} out[i] = in[i];", before="__device__ int gate; ", dtype="int32")
    assert seen.outcome == outcome, seen
