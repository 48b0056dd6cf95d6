"""Shared arrays lie where NVIDIA's compiler puts them, so a vector access faults only where a GPU's would."""

import pytest

from repro.devices.cpu.layout import shared_layout

FILL = "if (t < {length}) front[t] = in[t];"
COPY = """
if (t < 16) *(float4*)(tile + {first} + t * 4) = *(float4*)(in + blockIdx.x * 64 + t * 4);
__syncthreads();
out[i] = tile[{first} + t] {more};"""
USE_FRONT = "+ (front[t % {length}] > 1e9f)"


def behind(length, declared="", first=0, reads_front=True):
    text = f"__shared__ float front[{{length}}]; __shared__ {declared} float tile[68]; {FILL}{COPY}"
    return text.format(length=length, first=first, more=USE_FRONT.format(length=length) * reads_front)


@pytest.mark.parametrize(
    ("body", "traps"),
    [
        (behind(8), False),
        (behind(9), True),
        (behind(10), True),
        (behind(9, "alignas(8)"), True),
        (behind(11, "alignas(8)"), False),
        (behind(9, "__align__(16)"), False),
        (behind(9, first=3), False),  # the index makes up for the array's start
        (behind(8, first=3), True),
        (behind(9, reads_front=False), False),  # the compiler drops an array that is never read
    ],
)
def test_a_vector_store_faults_by_what_lies_before_its_array(run_body, body, traps):
    seen = run_body(body)
    assert (seen.outcome, seen.rule) == (("fault", "misaligned-access") if traps else ("pass", None))


def test_the_evidence_says_where_the_array_starts(run_body):
    assert "puts it at byte 36 of" in run_body(behind(9)).evidence.notes[0]


def test_an_array_whose_place_is_unknown_has_only_its_declared_alignment(run_body):
    before = "__device__ float* storage() { __shared__ float kept[64]; return kept; } "
    seen = run_body("float* tile = storage();" + COPY.format(first=0, more=""), before=before)
    assert seen.rule == "misaligned-access"
    assert "declared with an alignment of 4 bytes" in seen.evidence.notes[0]


def test_each_kernel_has_a_layout_of_its_own():
    def kernel(name, element, length):
        body = behind(length).replace("float front", f"{element} front").replace("> 1e9f", "> 9")
        head = f'extern "C" __global__ void {name}(float* in, float* out)'
        return f"{head} {{ int t = threadIdx.x, i = t; {body} }}"

    layout = shared_layout(kernel("one", "float", 9) + kernel("two", "char", 5), "sm_80")
    assert [layout.offset_of(name, "tile") for name in ("one", "two", "three")] == [36, 8, None]
