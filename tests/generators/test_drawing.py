import itertools

import pytest
from hypothesis import strategies as st

from generators.drawing import draw_forever, shrink_drawn
from generators.families import SHARES, Family, load_families
from repro.model.case import Case, Draw
from repro.model.errors import InputError
from repro.model.validation import valid_case
from repro.model.workloads import Conv2d


def family(name, most, share=1):
    strategy = st.integers(1, most).map(lambda batch: Case(Conv2d(batch, 1, 1, (1, 1), (1, 1))))
    return Family(name, lambda batch: strategy, share)


def first(count, families, seed=1, stream=""):
    return list(itertools.islice(draw_forever(families, seed, stream), count))


def test_families_take_turns_by_their_shares():
    assert (
        "".join(each.family.name for each in first(8, [family("a", 9999, 3), family("b", 9999)]))
        == "abaaabaa"
    )


def test_a_seed_and_a_stream_fix_the_cases():
    families = [family("a", 9999)]
    assert first(20, families) == first(20, families)
    assert first(20, families) != first(20, families, stream="2")


def test_a_small_space_is_drawn_once_and_then_ends():
    assert sorted(each.draw.case.workload.batch for each in first(99, [family("a", 3)])) == [1, 2, 3]


def test_hypothesis_shrinks_a_case_drawn_earlier():
    drawn = next(each for each in first(30, [family("a", 9999)]) if each.draw.case.workload.batch > 100)
    assert (
        shrink_drawn(drawn, lambda case: case.workload.batch >= 17, lambda: True).draw.case.workload.batch
        == 17
    )
    assert shrink_drawn(drawn, lambda case: True, lambda: False).draw == drawn.draw


@pytest.mark.parametrize(
    ("name", "cause"),
    [("tield", "choose from tiled"), ("absent:x", "ModuleNotFoundError"), ("math:pi", "strategy")],
)
def test_a_family_that_cannot_be_loaded(name, cause):
    with pytest.raises(InputError, match=cause):
        load_families([name])


@pytest.mark.parametrize(
    ("strategy", "cause"),
    [
        (st.integers(), "gave a int"),
        (st.just(0).map(lambda n: 1 / n), r"ZeroDivisionError: .*test_drawing.py, line \d+"),
        (st.just(Draw(None)), r"family mine gave an invalid Draw: .*\$.case"),
    ],
)
def test_a_family_that_cannot_draw(strategy, cause):
    with pytest.raises(InputError, match=cause):
        first(1, [Family("mine", lambda batch: strategy)])


@pytest.mark.parametrize("name", SHARES)
def test_our_own_families_need_no_validation(name):
    cases = [each.draw.case for each in first(8, load_families([name]))]
    assert cases and list(map(valid_case, cases)) == cases
