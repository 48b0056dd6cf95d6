import threading
from functools import partial

import pytest

from repro.model.edit import Edit
from repro.reduce.engine import Problem, Reducer

START = (3, 40, 7, 12, 90, 5)


def delete(numbers):
    for number in numbers:
        yield Edit(("delete", number), partial(tuple, [n for n in numbers if n != number]))


def decrement(numbers):
    for number in numbers:
        yield Edit(("decrement", number), partial(tuple, [n - (n == number) for n in numbers]))


def order(numbers):
    return len(numbers), sum(numbers)


def two_large(numbers):
    return sum(number >= 10 for number in numbers) >= 2


def reduced(holds, jobs=1, seconds=600, **options):
    reducer = Reducer(Problem(holds, order, **options), START, jobs)
    return reducer.run([[delete], [decrement]], seconds), reducer.best


@pytest.mark.parametrize("jobs", [1, 2, 8])
def test_the_minimum_is_the_same_for_any_number_of_jobs(jobs):
    assert reduced(lambda numbers: two_large(numbers) and 7 in numbers, jobs) == (True, (7, 10, 10))


def test_a_later_tier_reopens_the_earlier_ones():
    def holds(numbers):
        return sum(numbers) == 157 or (min(numbers, default=0) >= 2 and 89 in numbers)

    assert reduced(holds) == (True, (89,))


def test_the_predicate_sees_each_value_once_and_only_simpler_ones():
    asked = []
    reducer = Reducer(Problem(lambda numbers: asked.append(numbers) or two_large(numbers), order), START)

    def grow(numbers):
        yield Edit("grow", lambda: (*numbers, 100))

    assert reducer.run([[grow, delete], [decrement]], 600)
    assert len(asked) == len(set(asked))
    assert not any(100 in numbers for numbers in asked)


def test_repair_changes_or_discards_a_candidate_before_the_predicate_sees_it():
    def repair(numbers):
        return tuple(sorted(numbers)) if 3 in numbers else None

    assert reduced(two_large, repair=repair) == (True, (3, 10, 10))


def test_improvements_are_reported_in_the_calling_thread():
    seen = []
    problem = Problem(two_large, order)
    Reducer(problem, START, 4, lambda best: seen.append((len(best), threading.current_thread()))).run(
        [[delete]], 600
    )
    assert seen == [(length, threading.current_thread()) for length in (5, 4, 3, 2)]


def test_a_candidate_that_hangs_does_not_hold_up_the_deadline():
    release = threading.Event()
    try:
        assert reduced(lambda numbers: release.wait(), seconds=0.05) == (False, START)
    finally:
        release.set()


def test_a_failure_of_the_predicate_is_not_taken_for_a_no():
    def broken(numbers):
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        reduced(broken, jobs=2)
