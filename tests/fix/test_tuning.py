"""`repro fix WORK_DIR`, on a database that TVM writes."""

import json
import shutil
import subprocess
import sys

import pytest

WRITE = """
import sys
sys.modules["torch"] = None
import tvm
from tvm import s_tir, te
from tvm.s_tir import meta_schedule as ms

def sums(rows):
    x, k = te.placeholder((rows, 32), name="x"), te.reduce_axis((0, 32), name="k")
    return tvm.IRModule({"main": te.create_prim_func([x, te.compute((rows,), lambda i: te.sum(x[i, k], k), name="out")])})

def commit(mod, is_wrong, seconds):
    sch = s_tir.Schedule(mod)
    row, term = sch.get_loops(sch.get_sblock("out"))
    outer, inner = sch.split(row, [None, 16])
    sch.bind(outer, "blockIdx.x")
    sch.bind(inner, "threadIdx.y")
    if is_wrong:  # TVM then stores every row of the last tile
        sch.bind(term, "threadIdx.x")
    target = tvm.target.Target({"kind": "cuda", "arch": "sm_90"})
    record = ms.database.TuningRecord(sch.trace, database.commit_workload(mod), [seconds], target, ms.arg_info.ArgInfo.from_prim_func(mod["main"]))
    database.commit_tuning_record(record)

database = ms.database.JSONDatabase(work_dir=sys.argv[1])
if sys.argv[2:]:
    for mod in map(sums, (8, 16, 24)):
        best = database.query_tuning_record(mod, tvm.target.Target("cuda"), "main")
        database.query_schedule(mod, best.target, "main")
        print(float(best.run_secs[0]))
else:
    for rows, is_wrong, seconds in [(8, False, 3e-6), (8, True, 1e-6), (8, False, 1e10), (8, True, 4e-6), (16, False, 2e-6), (24, True, 5e-6)]:
        commit(sums(rows), is_wrong, seconds)
"""  # noqa: E501
RECORDS = "database_tuning_record.json"


def with_tvm(*arguments):
    return subprocess.run(
        [sys.executable, "-c", WRITE, *arguments], capture_output=True, text=True, check=True
    ).stdout


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    with_tvm(folder := tmp_path_factory.mktemp("tuned"))
    return folder


@pytest.fixture
def work_dir(written, tmp_path):
    return shutil.copytree(written, tmp_path / "work")


def test_the_winners_of_the_copy_pass(repro, cli, work_dir, tmp_path):
    lines = (work_dir / RECORDS).read_text().splitlines()
    assert "`repro fix WORK_DIR -o DIR`" in json.loads(cli("triage", work_dir, "--json").stdout)["results"]
    status, answer = repro("fix", work_dir, "-o", "checked")
    assert status == 0
    rows = [(each["before"]["fault"], each["kind"]) for each in answer["functions"]]
    assert rows == [("illegal_address", None), (None, None), ("illegal_address", "step")]
    assert "3.0 µs, against 1.0 µs" in answer["functions"][0]["workaround"]

    assert with_tvm(tmp_path / "checked", "query").split() == ["3e-06", "2e-06", "1000000000.0"]
    assert (tmp_path / "checked/records_left_out.json").read_text().splitlines() == [lines[1], lines[5]]
    assert (work_dir / RECORDS).read_text().splitlines() == lines
    status, answer = repro("fix", "checked", "-o", "again")
    assert status == 0 and not any(each["workaround"] for each in answer["functions"])


def test_a_winner_that_cannot_be_checked_stays_and_is_no_pass(repro, work_dir, tmp_path):
    record = json.loads((work_dir / RECORDS).read_text().splitlines()[4])
    record[1][2] = {"kind": "llvm"}
    (work_dir / RECORDS).write_text(json.dumps(record) + "\r\n\r\n", encoding="utf-8-sig")
    status, answer = repro("fix", work_dir, "-o", "checked")
    assert status == 3 and "tuned for llvm" in answer["functions"][0]["reason"]
    assert json.loads((tmp_path / "checked" / RECORDS).read_text()) == record


def test_bad_input_is_refused_and_no_database_is_replaced(repro, work_dir, tmp_path):
    other = shutil.copytree(work_dir, tmp_path / "other")
    for out, words in {work_dir: "is the input", other: "would be overwritten"}.items():
        status, answer = repro("fix", work_dir, "-o", out)
        assert status == 2 and words in answer["error"]
    assert "no database_workload.json" in repro("fix", tmp_path, "-o", "out")[1]["error"]
    (work_dir / RECORDS).write_text((work_dir / RECORDS).read_text()[:-40])
    assert "line 6: the tuning record is damaged" in repro("fix", work_dir, "-o", "out")[1]["error"]
