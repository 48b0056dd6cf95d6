import numpy as np
import pytest

from repro.execute.compare import compare, may_swallow_nan
from repro.execute.guards import GuardedMemory
from repro.model.kernel import Buffer, Kernel

BUFFERS = (Buffer("a", "input", "float16", (3,)), Buffer("b", "output", "float32", (2, 2)))
KERNEL = Kernel("", BUFFERS, ()).expecting([np.array([[1, 2], [3, 4]])])


def test_buffers_are_aligned_and_lie_among_nans():
    memory = GuardedMemory(KERNEL)
    starts = memory.addresses(0)
    assert [start % 256 for start in starts.values()] == [0, 0]
    assert np.isnan(memory.content[starts["a"] + 6 :][:64].view(np.float16)).all()
    assert np.isnan(memory.content[starts["b"] - 64 :][:128].view(np.float32)).all()


@pytest.mark.parametrize(("name", "offset"), [("b", 16), ("b", -4), ("a", 6), ("a", 2)])
def test_a_write_outside_the_outputs_is_located(name, offset):
    memory = GuardedMemory(KERNEL)
    after = memory.content.copy()
    memory.arrays(after)["b"][...] = 1
    assert memory.trespass(after) is None
    after[memory.addresses(0)[name] + offset] ^= 1
    (access,) = memory.trespass(after).evidence.accesses
    assert (access.buffer, access.offset) == (name, offset)


def test_an_element_that_was_never_written_is_wrong():
    memory = GuardedMemory(KERNEL)
    arrays = memory.arrays(memory.content)
    arrays["b"].flat[:3] = [1, 2, 3]
    mismatch = compare(KERNEL, arrays).evidence.mismatch
    assert (mismatch.index, mismatch.expected, mismatch.got, mismatch.differing) == ((1, 1), "4.0", "nan", 1)
    arrays["b"][1, 1] = 4
    assert compare(KERNEL, arrays).outcome == "pass"
    assert compare(Kernel("", BUFFERS, ()), arrays).outcome == "not_checked"


@pytest.mark.parametrize(
    ("source", "swallows"),
    [
        ("__global__ void k() { b[0] = max(b[0], a[0]); }", True),
        ("__global__ void k() { b[0] = fmaxf (b[0], a[0]); }", True),
        ("half max(half a, half b); __global__ void k() { pool_max[0] = softmax(a); }", False),
    ],
)
def test_only_a_kernel_that_takes_a_maximum_can_swallow_the_poison(source, swallows):
    assert may_swallow_nan(Kernel(source, BUFFERS, ())) is swallows


def test_infinity_replaces_the_poison_and_nothing_else():
    memory = GuardedMemory(KERNEL)
    before = memory.content.copy()
    memory.poison_with_infinity()
    assert np.isposinf(memory.arrays(memory.content)["b"]).all()
    assert memory.trespass(before) is None
