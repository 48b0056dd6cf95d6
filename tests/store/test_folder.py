import errno
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from repro.diagnose.signature import signature
from repro.model.casefile import read_record
from repro.model.record import Expectation, Record
from repro.model.verdict import Symptom
from repro.store.files import write_record
from repro.store.folder import Store
from repro.store.listing import list_store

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


def test_merging_keeps_the_smaller_case_under_the_first_name(tmp_path, found):
    store = Store(tmp_path)
    results = [store.merge(f"{batch}.repro.json", found(batch=batch))[1] for batch in (3, 4, 2, 2)]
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
    assert [(row.status, row.case) for row in list_store(tmp_path)] == [
        (name, str(tmp_path / f"{name}.repro.json")) for name in ("regressed", "open", "fixed")
    ]
