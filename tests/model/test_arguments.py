"""Numbers and arrays in a case that no kernel or primitive could take."""

import math

import pytest

from repro import Buffer, Case, InputError, Kernel, Launch, Scalar, Step
from repro.model.casefile import decode_record, encode_record
from repro.model.record import Record


def stored(argument, expected=None):
    buffers = (Buffer("out", "output", "float32", (1,), expected=expected),)
    return encode_record(Record(Case(kernel=Kernel("", buffers, (Launch("k", (argument,)),)))))


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("int32", 2**40), ("int32", 1.5), ("int32", math.nan), ("uint8", -1), ("float32", 10**30)],
)
def test_a_scalar_must_fit_its_dtype(dtype, value):
    with pytest.raises(InputError, match="scalar"):
        Scalar(dtype, value)


def test_an_infinite_scalar_survives_a_file_however_it_is_spelt():
    text = stored(Scalar("float32", -math.inf))
    for spelling in (text, text.replace('"-inf"', "-Infinity")):
        assert decode_record(spelling).case.kernel.launches[0].arguments[0].number == -math.inf


def test_a_damaged_answer_names_its_buffer():
    with pytest.raises(InputError, match='"expected" of buffer out'):
        decode_record(stored("out", "!!"))


def test_shared_memory_cannot_be_negative():
    with pytest.raises(InputError, match="negative dynamic_shared_bytes"):
        Launch("k", (), dynamic_shared_bytes=-1)


@pytest.mark.parametrize(
    ("op", "arguments"),
    [
        ("bind", {"loop": "i", "thread_axis": "threadIdx.x-1"}),
        ("cache_read", {"block": "b", "read_buffer_index": 2**40, "storage_scope": "shared"}),
    ],
)
def test_an_argument_that_tvm_would_garble_is_refused(op, arguments):
    with pytest.raises(InputError, match="is not a valid"):
        Step(op, arguments)
