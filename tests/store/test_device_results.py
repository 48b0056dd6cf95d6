"""Rewriting a case file never loses what only a GPU could show."""

import pytest
from msgspec.structs import replace

from repro.model.casefile import read_record
from repro.model.cause import Cause
from repro.model.checked import Checked
from repro.model.record import Expectation, Record, Usual
from repro.model.verdict import Evidence, Symptom, Verdict
from repro.store.files import update_record, write_record
from repro.store.folder import Store
from repro.store.lifecycle import with_expectation
from repro.store.recording import record_for

RACE = Symptom("data_race", "launch", "shared-race")
ERROR = Symptom("compiler_error", "lower", "odd-half-lanes")


@pytest.fixture
def seen(regressions):
    case = read_record(regressions / "misaligned-vector-store.repro.json").case

    def record(*executors, symptom=RACE, rate=None, batch=1, **fields):
        expected = Expectation("open", dict.fromkeys(executors, (symptom,)), rate)
        sized = replace(case, workload=replace(case.workload, batch=batch))
        return Record(sized, expect={"0.27": expected}, **fields)

    return record


def copies(folder):
    return [read_record(path) for path in folder.glob("*.orig")]


@pytest.mark.parametrize("write", [write_record, update_record])
@pytest.mark.parametrize(
    ("executor", "fields"),
    [
        ("gpu", {}),
        ("cpu", {"rate": (1, 5)}),
        ("cpu", {"usual": (Usual("0.27", "gpu", {"tiled": (1, 9)}),)}),
        ("cpu", {"provenance": {"ran_on": {"device": "NVIDIA H100"}}}),
    ],
)
def test_a_file_is_copied_before_it_loses_a_devices_result(tmp_path, seen, write, executor, fields):
    write_record(tmp_path / "a.repro.json", before := seen(executor, **fields))
    write(tmp_path / "a.repro.json", seen("cpu"))
    assert copies(tmp_path) == [before]


def test_no_copy_is_made_of_what_stays_or_what_any_machine_sees(tmp_path, seen):
    for before, after in (
        (seen("gpu"), seen("gpu", "cpu")),
        (seen("gpu"), with_expectation(seen("gpu"), "0.27", Expectation("fixed"))),
        (seen("gpu", symptom=ERROR), seen("cpu", symptom=ERROR)),
    ):
        (tmp_path / "a.repro.json").unlink(missing_ok=True)
        for record in (before, after):
            update_record(tmp_path / "a.repro.json", record)
    assert not copies(tmp_path)


def test_merging_a_smaller_case_from_a_laptop_keeps_the_one_that_a_gpu_ran(tmp_path, seen, merge):
    store, larger = Store(tmp_path), seen("gpu", batch=2)
    assert [merge(store, "a.repro.json", each)[1] for each in (larger, seen("cpu"))] == ["added", "replaced"]
    assert copies(tmp_path) == [larger]


def test_a_new_case_file_names_no_folder(seen):
    path = "/home/ada/include/x.h"
    verdict = Verdict(
        *("fault", "data_race", "launch", "shared-race"),
        evidence=Evidence(path, notes=(path,)),
        executor="cpu",
        ran_on={"TVM_CUDA_NVRTC_EXTRA_OPTS": f"-I{path} -DA=1"},
        cause=Cause("codegen", "cuda", "race", detail=path),
    )
    record = record_for(Checked(seen("cpu").case, verdict, None), "0.27", {})
    assert "ada" not in repr(record)
    assert record.provenance["ran_on"]["TVM_CUDA_NVRTC_EXTRA_OPTS"] == "-Ix.h -DA=1"
