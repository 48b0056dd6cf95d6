import pytest
from msgspec.structs import replace

from repro.model import workloads as w
from repro.model.case import Case, Target
from repro.model.casefile import decode_record, encode_record
from repro.model.record import Record
from repro.model.step import Step
from repro.reduce.nearest import difference, nearest_as_provenance, nearest_from_provenance

POOL = w.Pool2d("max", 1, 1, (2, 4), (1, 1), dtype="float16")
STEPS = (
    Step("get_sblock", {"name": "pool_max"}, ("pool",)),
    Step("get_loops", {"block": "pool"}, ("i", "j", "*_")),
    Step("split", {"loop": "j", "factors": [None, 3]}, ("outer", "inner")),
    Step("vectorize", {"loop": "inner"}),
    Step("unroll", {"loop": "outer"}),
    Step("unroll", {"loop": "i"}),
)
FAILING = Case(POOL, STEPS, Target(image="ptx"), cell="fork:cuda")
EVEN = Step("split", {"loop": "j", "factors": [None, 2]}, ("outer", "inner"))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"steps": STEPS[:3] + STEPS[4:]}, "passes without vectorize"),
        ({"steps": STEPS[:5]}, "passes without one unroll"),
        ({"steps": STEPS[:2]}, "passes without split, vectorize and unroll"),
        ({"steps": (*STEPS[:2], EVEN, *STEPS[3:])}, "passes with factors=[None, 2] in split"),
        ({"workload": replace(POOL, dtype="float32")}, "passes with dtype=float32"),
        ({"workload": w.Conv2d(1, 1, 1, (2, 4), (1, 1))}, "passes with the operator conv2d"),
        ({"target": Target()}, "passes with image=cubin"),
        ({"cell": None}, "passes in fork:clean"),
    ],
)
def test_the_difference_in_words(change, words):
    assert difference(FAILING, replace(FAILING, **change)) == words


def test_it_survives_a_case_file():
    passing = replace(FAILING, steps=STEPS[:3])
    record = Record(FAILING, provenance=nearest_as_provenance(passing, "passes"))
    read = decode_record(encode_record(record))
    assert read == record
    assert nearest_from_provenance(read.provenance) == (passing, "passes")


@pytest.mark.parametrize("stored", [None, "text", {}, {"case": {"steps": 3}, "difference": "passes"}])
def test_provenance_of_another_shape_counts_as_absent(stored):
    assert nearest_from_provenance({"nearest_passing": stored}) is None
