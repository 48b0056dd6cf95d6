import base64
import json
import pickle

import pytest

from repro.triage.schedules import knobs_of, steps_of


def test_in_ansors_records_the_first_of_a_run_is_the_suspect(write, read):
    logs = read("# a comment\n" + "".join(map(write.ansor_record, [0, 4, 6, 4, 0, 4])))
    assert (logs.records, logs.unreadable) == (6, [])
    assert [(f.line, f.fault, f.role) for f in logs.findings] == [
        (3, "unknown", "offender"),
        (4, "timeout", "unknown"),
        (5, "unknown", "unknown"),
        (7, "unknown", "offender"),
    ]
    assert steps_of(logs.findings[0].schedule) == [
        "0: stage 2: split loop 0 (extent 64) by [8]",
        "1: stage 2: loop 1: bind to threadIdx.x",
        "2: stage 2: pragma auto_unroll_max_step = 16 on loop 0",
    ]


def test_autotvm_0_1_shares_ansors_keys_in_any_order(read):
    config = {"i": 3, "t": "direct", "c": None, "e": [["tile_f", "sp", [1, 2]]]}
    record = {"v": 0.1, "r": [[1e9], 4, 1, 2], "i": ["cuda", "topi_nn_conv2d", [], {}, [], config]}
    (finding,) = read(json.dumps(record)).findings
    assert (finding.task.tool, knobs_of(finding.schedule)) == ("AutoTVM", {"tile_f": [1, 2]})


@pytest.mark.parametrize(
    ("number", "fault"), [(1, "resource_limit"), (2, "compiler_error"), (5, "wrong_result"), (7, "timeout")]
)
def test_error_numbers(number, fault, write, read):
    assert [finding.fault for finding in read(write.autotvm_record(number)).findings] == [fault]


def test_a_database_names_suspects_but_no_offender(write, read):
    records = [(False, 0), (True, 0), (True, 0), (True, 1), (False, 1), (True, 1, "llvm"), (True, 1, "llvm")]
    findings = read("".join(write.database_record(*record) for record in records)).findings
    assert {finding.role for finding in findings} == {"unknown"}
    assert [(f.line, f.trial, f.suspect) for f in findings] == [
        (2, 2, True),
        (3, 3, False),
        (4, 1, False),
        (6, 1, True),  # another target, so another task
        (7, 2, True),
    ]


def test_unreadable_records_are_counted_and_located(write, read):
    good = write.autotvm_record()
    damaged = [
        good[:90] + "\n",
        "not a record\n",
        '{"input": [1], "result": 2}\n',
        '{"i": ' + "[" * 9999 + "\n",
    ]
    logs = read(good + good.join(damaged) + good + good[:-30])
    assert logs.records == 5
    assert [(place.line, place.reason) for place in logs.unreadable] == [
        (2, "the record is cut off"),
        (4, "the line is not a record"),
        (6, "the JSON is not a tuning record"),
        (8, "the JSON nests deeper than the limit of 200"),
        (10, "the record is cut off"),
    ]


def test_a_pickled_record_is_never_unpickled(read, tmp_path):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    payload = base64.b64encode(pickle.dumps(Touch())).decode()
    logs = read("\t".join(["cuda", payload, payload, payload, "0.2"]) + "\n", for_replay=True)
    assert "never unpickled" in logs.unreadable[0].reason
    assert not (tmp_path / "touched").exists()
