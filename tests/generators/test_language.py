import itertools

from generators import language
from generators.drawing import draw_forever
from generators.families import Family
from repro.model.reach import reach_shown_by
from repro.model.validation import valid_case
from repro.model.workloads.shipped import PARAMETERS


def test_it_draws_every_kernel_as_a_default_user_would_build_it():
    drawn = itertools.islice(draw_forever([Family("drawn", language.cases)], 1, ""), 400)
    cases = [each.draw.case for each in drawn]
    assert {case.workload.kernel for case in cases} == set(PARAMETERS)
    assert all(valid_case(case) == case and reach_shown_by(case) == "default" for case in cases)
