import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest
from msgspec.structs import replace

from repro.check.titles import signature
from repro.model.casefile import read_record
from repro.model.record import Expectation, Record
from repro.model.verdict import Symptom
from repro.store import dedup, folder
from repro.store.files import write_record
from repro.store.folder import Store
from repro.store.listing import rows_of

RACE = Symptom("data_race", "launch", "shared-race")
WRONG = Symptom("wrong_result", "compare", "wrong-values")


@pytest.fixture
def found(regressions):
    case = read_record(regressions / "misaligned-vector-store.repro.json").case

    def record(symptom=RACE, executor="cpu", batch=1):
        sized = replace(case, workload=replace(case.workload, batch=batch))
        return Record(
            sized, signature(symptom, sized), expect={"0.27": Expectation("open", {executor: (symptom,)})}
        )

    return record


def test_racing_writers_store_a_signature_once(tmp_path, found):
    with ThreadPoolExecutor(8) as threads:
        results = list(threads.map(lambda batch: Store(tmp_path).add(found(batch=batch)), range(1, 9)))
    assert sum(is_new for _, is_new in results) == 1
    assert {path.name for path, _ in results} == {path.name for path in Store(tmp_path).records()}


def test_a_race_on_a_laptop_is_not_new_as_a_wrong_result_on_a_gpu(tmp_path, found):
    store = Store(tmp_path)
    path, _ = store.add(found(RACE, "cpu"))
    assert store.add(found(WRONG, "gpu")) == (path, False)
    assert store.add(found(WRONG, "cpu"))[1]


def test_a_fixed_case_does_not_hide_its_signatures_return(tmp_path, found):
    store = Store(tmp_path)
    first, _ = store.add(found())
    write_record(
        first, replace(found(), expect={"0.26": found().expect["0.27"], "0.27": Expectation("fixed")})
    )
    second, is_new = store.add(found(batch=2))
    assert is_new
    assert second.name == first.name.replace(".repro", "-2.repro")


def test_merging_keeps_the_smaller_case_under_the_first_name(tmp_path, found, merge):
    store = Store(tmp_path)
    results = [merge(store, f"{batch}.repro.json", found(batch=batch))[1] for batch in (3, 4, 2, 2)]
    assert results == ["added", "kept", "replaced", "kept"]
    assert {path.name: r.case.workload.batch for path, r in store.records().items()} == {"3.repro.json": 2}


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, found, monkeypatch):
    path = tmp_path / "a.repro.json"
    write_record(path, found())

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space left"):
        write_record(path, found(batch=2))
    assert (list(tmp_path.iterdir()), read_record(path)) == ([path], found())


def test_the_list_tells_regressed_from_open(tmp_path, found):
    is_open = found().expect["0.27"]
    histories = {
        "open": [is_open],
        "regressed": [Expectation("passes"), is_open],
        "fixed": [is_open, Expectation("fixed")],
    }
    for name, history in histories.items():
        write_record(
            tmp_path / f"{name}.repro.json",
            replace(found(), expect=dict(zip(("0.9", "0.27"), history, strict=False))),
        )
    assert [(row.status, row.case) for row in rows_of(Store(tmp_path).records())] == [
        (name, str(tmp_path / f"{name}.repro.json")) for name in ("regressed", "open", "fixed")
    ]


def test_a_case_with_no_signature_is_merged_once(tmp_path, found, merge):
    store, healthy = Store(tmp_path), Record(found(batch=2).case)
    write_record(tmp_path / "ok.repro.json", Record(found().case))
    results = [merge(store, f"{name}.repro.json", healthy) for name in ("ok", "ok", "other")]
    assert results == [(tmp_path / "ok-2.repro.json", result) for result in ("added", "kept", "kept")]


def test_the_return_of_a_fixed_case_is_merged_as_another(tmp_path, found, merge):
    write_record(tmp_path / "old.repro.json", replace(found(), expect={"0.27": Expectation("fixed")}))
    assert [merge(Store(tmp_path), "back.repro.json", found())[1] for _ in range(2)] == ["added", "kept"]


def test_merging_reads_each_case_once_and_compares_only_its_like(tmp_path, found):
    theirs = {
        Path(f"{n}.repro.json"): found(Symptom("compiler_error", "lower", f"no {n}"), batch=n)
        for n in range(1, 21)
    }
    list(Store(tmp_path).merge_all(theirs, theirs))
    renamed = {path.with_name(f"again-{path.name}"): record for path, record in theirs.items()}
    with (
        mock.patch.object(folder, "read_record", wraps=read_record) as reads,
        mock.patch.object(dedup, "same_defect", wraps=dedup.same_defect) as comparisons,
    ):
        assert {result for *_, result in Store(tmp_path).merge_all(renamed, renamed)} == {"kept"}
    assert (reads.call_count, comparisons.call_count) == (20, 20)


def test_a_campaigns_own_files_are_not_in_a_store_that_shares_its_folder(tmp_path, found):
    for name in (".", "cases", "unsettled", "unsettled-20260101-000000-ab12", "mistakes", "surges"):
        write_record(tmp_path / name / "a.repro.json", found())
    assert len(Store(tmp_path).records()) == 6
    (tmp_path / "journal.jsonl").touch()
    assert [path.parent for path in Store(tmp_path).records()] == [tmp_path, tmp_path / "cases"]
    assert len(Store(tmp_path / "unsettled").records()) == 1


def test_a_link_to_a_lost_case_is_named(tmp_path):
    (tmp_path / "a.repro.json").symlink_to("gone")
    assert "a.repro.json is a link to gone" in Store(tmp_path).read().damaged[tmp_path / "a.repro.json"]
