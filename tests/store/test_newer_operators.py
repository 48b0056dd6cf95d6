"""Workloads that the first format could not hold."""

import json

import pytest

from repro.model import workloads as w
from repro.model.case import Case
from repro.model.casefile import encode_record
from repro.model.complexity import complexity
from repro.model.record import Record

POOL = w.Pool2d("max", 1, 1, (2, 2), (1, 1))


@pytest.mark.parametrize(
    ("workload", "version"),
    [
        (POOL, 1),
        (w.Dense(1, 2, 2), 2),
        (w.Pool2d("max", 1, 1, (2, 2), (1, 1), dtype="bfloat16"), 2),
        (w.Pool2d("max", 1, 1, (2, 2), (1, 1), dynamic_batch=True), 2),
        (w.Conv2d(1, 1, 1, (2, 2), (1, 1), dtype="float16", accumulator="float32"), 2),
    ],
)
def test_an_older_reader_is_told_to_upgrade(workload, version):
    assert json.loads(encode_record(Record(Case(workload))))["format"] == version


def test_they_are_ordered_after_the_others_by_their_axes():
    pool, dense, matmul = (complexity(Case(it)) for it in (POOL, w.Dense(9, 9, 9), w.BatchMatmul(1, 1, 1, 1)))
    assert pool < dense < matmul
