import pytest

from repro.model.case import Case
from repro.model.complexity import complexity
from repro.model.errors import InputError
from repro.model.validation import valid_case
from repro.model.workloads.shipped import Shipped


@pytest.mark.parametrize(
    ("kernel", "fields", "words"),
    [
        ("os.system", {}, "kernel must be one of"),
        ("rope", {"scaling": "'); import os #"}, "scaling must be one of"),
        ("merge_state", {"page_size": 8}, "takes no page_size"),
        ("paged_decode", {"sequences": ((2, 0),)}, "one new token"),
        ("tree_attention", {"sequences": ((2, 1),)}, "no cached tokens"),
        ("paged_prefill", {"sequences": ()}, "needs a sequence"),
        ("paged_prefill", {"scaling": "llama3"}, "needs rotary"),
        ("paged_prefill", {"page_size": 1 << 30}, "size of the heads"),
        ("rope", {"width": 63}, "even number"),
    ],
)
def test_what_no_cache_would_ask_for_is_bad_input(kernel, fields, words):
    with pytest.raises(InputError, match=words):
        Shipped(kernel, **{"width": 64} | fields)


def test_each_simpler_workload_is_valid_and_the_reducer_counts_it_simpler():
    start = Shipped("paged_prefill", 96, ((5, 9), (2, 0)), "float32", kv_heads=2, group=3, causal=True)
    simpler = [valid_case(Case(each)) for each in start.simpler()]
    assert len(simpler) > 10
    assert all(complexity(each) < complexity(Case(start)) for each in simpler)
