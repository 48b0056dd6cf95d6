"""Evidence of a defect's reach is run before it is stored."""

import json
import shutil

import pytest
from msgspec.structs import replace

from repro.model.case import Case
from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.record import Record
from repro.model.step import Step
from repro.model.workloads import Dense, DepthwiseConv2d
from repro.store.files import write_record
from repro.store.lifecycle import with_lifecycle_of
from repro.store.marks import Marks, set_marks
from repro.store.reaching import require_reached_by

NAME, OTHER = "dlight-gemv-asserts-on-unit-reduction", "dlight-gemv-tile-has-variable-extent"
DLIGHT = (Step("apply_dlight", {"rule": "default"}),)
REACHING = Case(DepthwiseConv2d(1, 3, (1, 2), (1, 1)), DLIGHT)


@pytest.fixture
def defect(tmp_path, regressions):
    (tmp_path / "store").mkdir()
    shutil.copy(regressions / f"{OTHER}.repro.json", tmp_path / "store")
    record = read_record(regressions / f"{NAME}.repro.json")
    path = tmp_path / "store" / f"{NAME}.repro.json"
    write_record(path, replace(record, reach="manual", reached_by=None, breaks=("gpt2",)))
    return path


def test_a_case_that_fails_with_the_defect_widens_its_reach(cli, tmp_path, defect):
    write_record(tmp_path / "model.repro.json", Record(REACHING))
    done = cli("mark", str(defect), "--reached-by", "model.repro.json", "--breaks", "mobileone_s0", "--json")
    (marked,) = json.loads(done.stdout)["cases"]
    assert (marked["reach"], marked["breaks"]) == ("default", ["gpt2", "mobileone_s0"])
    assert read_record(defect).reached_by == REACHING


def test_other_cases_are_refused(harness, defect):
    for case, why in (
        (replace(REACHING, steps=()), "shows no reach"),
        (Case(Dense(2, 4, 4), DLIGHT), "does not fail"),
        (read_record(defect.with_name(f"{OTHER}.repro.json")).case, f"matches {OTHER}"),
    ):
        with pytest.raises(InputError, match=why):
            require_reached_by(harness, case, defect)


def test_evidence_outlasts_a_narrower_one_a_clear_and_a_merge(defect):
    sample = replace(REACHING, steps=(Step("sample_design_space", {"seed": 1}),))
    for marks in (Marks(reached_by=REACHING), Marks(reached_by=sample), Marks(clear=True)):
        record = set_marks([defect], None, marks)[defect]
    merged = with_lifecycle_of(Record(record.case), record, NAME)
    assert (merged.reach, merged.reached_by, merged.breaks) == ("default", REACHING, ("gpt2",))
