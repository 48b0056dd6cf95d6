"""Launches are held against the kernels that NVRTC really made."""

import pytest

from repro import Buffer, Case, Kernel, Launch
from repro.devices.cuda.toolchain.entries import parameter_counts
from repro.devices.cuda.toolchain.nvrtc import compile_source
from repro.model.cell import FORK
from repro.model.errors import InputError

SOURCE = """
#define KERNEL(name, ...) extern "C" __global__ void name##_kernel(__VA_ARGS__)
template <int, int> struct Large { char bytes[5000]; };
__device__ __noinline__ int helper(int x) { return x * x; }
KERNEL(macro, int* a, int unused, double b) { *a = helper(b); }
extern "C" {
__global__ void none(void) {}
__global__ void __launch_bounds__(32, 2) large(Large<1, 2> a, char* b /* , int */) { *b = a.bytes[9]; }
}
__global__ void mangled(int* a) { *a = 1; }
"""


@pytest.mark.parametrize("image", ["cubin", "ptx"])
@pytest.mark.parametrize("arch", ["sm_75", "sm_90a", "sm_100a", "sm_121"])
def test_kernels_are_found_however_they_are_declared(arch, image):
    compiled = compile_source(SOURCE, arch, image, slim=True, line_info=True)
    assert parameter_counts(compiled.image) == {"macro_kernel": 3, "none": 0, "large": 2, "_Z7mangledPi": 1}


@pytest.mark.parametrize(
    ("linkage", "launch", "message"),
    [
        ("", Launch("k", ("a", "a")), 'declare k extern "C"'),
        ('extern "C"', Launch("other", ("a", "a")), 'no extern "C" __global__ function other$'),
        ('extern "C"', Launch("k", ("a",)), "k takes 2 arguments, the launch gives 1"),
        ('extern "C"', Launch("k", ("a",) * 3), "k takes 2 arguments, the launch gives 3"),
    ],
)
def test_a_launch_that_fits_no_kernel_is_bad_input(repro_harness, linkage, launch, message):
    source = f"{linkage} __global__ void k(int* a, int* b) {{ *a = 1; }}"
    kernel = Kernel(source, (Buffer("a", "output", "int32", (1,)),), (launch,))
    with pytest.raises(InputError, match=message):
        repro_harness.check(Case(kernel=kernel), cells=[FORK])
