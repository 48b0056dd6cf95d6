import numpy as np
import pytest

from repro.devices.guards import GuardedMemory
from repro.devices.outputs import compare
from repro.devices.poison import POISONS
from repro.model.kernel import Buffer, Kernel

BUFFERS = (Buffer("a", "input", "float16", (3,)), Buffer("b", "output", "float32", (2, 2)))
KERNEL = Kernel("", BUFFERS, ()).expecting([np.array([[1, 2], [3, 4]])])


def poisoned():
    memory = GuardedMemory(KERNEL)
    memory.poison(POISONS[0])
    return memory


def test_buffers_are_aligned_and_lie_among_nans():
    memory = poisoned()
    starts = memory.addresses(0)
    assert [start % 256 for start in starts.values()] == [0, 0]
    assert np.isnan(memory.content[starts["a"] + 6 :][:64].view(np.float16)).all()
    assert np.isnan(memory.content[starts["b"] - 64 :][:128].view(np.float32)).all()


@pytest.mark.parametrize(("name", "offset"), [("b", 16), ("b", -4), ("a", 6), ("a", 2)])
def test_a_write_outside_the_outputs_is_located(name, offset):
    memory = poisoned()
    after = memory.content.copy()
    memory.arrays(after)["b"][...] = 1
    assert memory.stray_write(after) is None
    after[memory.addresses(0)[name] + offset] ^= 1
    (access,) = memory.stray_write(after).evidence.accesses
    assert (access.buffer, access.offset) == (name, offset)


def test_an_element_that_was_never_written_is_wrong():
    memory = poisoned()
    arrays = memory.arrays(memory.content)
    arrays["b"].flat[:3] = [1, 2, 3]
    mismatch = compare(KERNEL, arrays).evidence.mismatch
    assert (mismatch.index, mismatch.expected, mismatch.got, mismatch.differing) == ((1, 1), "4.0", "nan", 1)
    arrays["b"][1, 1] = 4
    assert compare(KERNEL, arrays).outcome == "pass"
    assert compare(Kernel("", BUFFERS, ()), arrays).outcome == "not_checked"


def test_a_read_of_a_band_shows_through_a_maximum_and_a_minimum():
    memory, beyond = poisoned(), []
    inputs = memory.arrays(memory.content)["a"].copy()
    for poison in POISONS:
        memory.poison(poison)
        beyond.append(memory.content[memory.addresses(0)["a"] + 6 :][:2].view(np.float16)[0].item())
        assert (memory.arrays(memory.content)["a"] == inputs).all()
    assert np.nanmax(beyond) > 60000 and np.nanmin(beyond) < -60000


def test_what_a_function_never_writes_is_held_to_nan_only_where_that_was_the_poison():
    kernel = Kernel("", BUFFERS, ()).expecting([np.array([[1, 2], [3, np.nan]])])
    left = {"b": np.array([[1, 2], [3, 1e36]], np.float32)}
    assert compare(kernel, left, POISONS[1], by_tvm=True).outcome == "pass"
    assert compare(kernel, left, POISONS[1]).outcome == "fault"
    assert compare(kernel, left, POISONS[0], by_tvm=True).outcome == "fault"
