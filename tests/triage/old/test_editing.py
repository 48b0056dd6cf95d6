"""Reading, editing and copying records, with no TVM."""

import codecs
import gzip
import json
import random

import pytest

from repro.model.errors import InputError
from repro.triage.replay.old.edits import KnobEdits, StepEdits
from repro.triage.replay.old.records import old_record
from repro.triage.replay.old.replayer import write_without
from repro.triage.screen import screen


@pytest.fixture
def record_in(read):
    return lambda text: old_record(read(text, for_replay=True).successes[0])


def test_a_record_is_given_back_as_its_tuner_wrote_it(record_in, records):
    written = json.loads(records.ansor("relay_conv2d"))
    written["i"][0][3] = "llvm -keys=arm_cpu,cpu -link-params=0 -mtriple=aarch64-linux-gnu -num-cores=4"
    assert json.loads(record_in(json.dumps(written)).line)["i"] == written["i"]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([["CHR", 1, "shared;system()", [2]]], "no plain name"),
        ([["SP", 1, 0, 8, "many", 1]], "does not have the form"),
        ([["XX", 1]], "does not have the form"),
        ([["CI", 1]] * 2001, "the limit is 2,000"),
    ],
)
def test_a_bad_record_never_reaches_tvm(steps, reason, record_in, records):
    with pytest.raises(InputError, match=reason):
        record_in(records.ansor("product", steps=steps))


def test_a_record_for_another_target_is_refused(record_in, records):
    with pytest.raises(InputError, match="other than CUDA"):
        record_in(records.ansor("product").replace('"cuda -keys', '"opencl -keys'))


@pytest.mark.parametrize("seed", range(10))
def test_any_path_of_edits_ends_and_keeps_the_steps_references(seed, record_in, records):
    record, chooser = record_in(records.ansor("relay_depthwise")), random.Random(seed)
    for _ in range(200):
        if not (simpler := list(StepEdits().simpler(record))):
            return
        record = chooser.choice(simpler)
        for number, step in enumerate(record.steps):
            sources = {"FSP": step[3:4], "FFSP": step[3:4] and step[3]}.get(step[0], [])
            assert all(source < number and record.steps[source][0] == "SP" for source in sources)
        assert any(step[0] == "AN" and step[3] == 5 for step in record.steps)
    pytest.fail("the edits go round in a circle")


def test_a_neighbours_tiles_still_divide_their_axes(record_in, records):
    record = record_in(records.ansor("product_that_traps"))
    neighbours = list(StepEdits().neighbours(record))
    assert len(neighbours) > 10 and all(len(StepEdits().changes(record, each)) == 1 for each in neighbours)
    for tiling in (
        step for each in neighbours for step in each.steps if step[0] == "SP" and len(step[4]) == 4
    ):
        assert tiling[3] % (tiling[4][0] * tiling[4][1] * tiling[4][2] * tiling[4][3]) == 0


def test_a_knob_outside_the_space_is_kept_and_the_config_gets_no_index(record_in, records):
    edits = KnobEdits({"tile_i": [[-1, 1], [-1, 2]], "lanes": [1, 2, 4]})
    simpler = [each.content["config"] for each in edits.simpler(record_in(records.staged_product(3, 3)))]
    assert [(each["entity"][0][2][1], each["entity"][3][2], each["index"]) for each in simpler] == [
        (1, 4, 4),
        (3, 1, -1),
        (2, 4, 5),
        (3, 2, -1),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: gzip.compress(text.encode()),
        lambda text: text.rstrip().encode(),
    ],
)
def test_the_copy_is_the_same_however_the_log_was_saved(saved, read, records, tmp_path):
    good = records.ansor("product")
    logs = read(saved(records.ansor("product", 4) + good * 2), for_replay=True)
    assert write_without(logs.files[0], logs.findings, tmp_path).read_text() == good * 2


def test_a_copy_that_was_tuned_on_from_is_never_replaced(read, records, tmp_path):
    logs = read(records.ansor("product") + records.ansor("product", 4), for_replay=True)
    first = write_without(logs.files[0], logs.findings, tmp_path)
    assert write_without(logs.files[0], logs.findings, tmp_path) == first
    first.write_text("more tuning\n")
    assert write_without(logs.files[0], logs.findings, tmp_path).name == "run-without-offenders-2.log"
    assert first.read_text() == "more tuning\n"


def test_a_record_that_shares_its_line_gets_no_copy(read, records, tmp_path):
    logs = read(records.ansor("product").rstrip() + records.ansor("product", 4), for_replay=True)
    with pytest.raises(InputError, match="line 1 is not one record"):
        write_without(logs.files[0], logs.findings, tmp_path)


def test_without_an_old_tvm_triage_says_that_it_can_use_one(read, records, write):
    for text in (records.ansor("product", 4), records.staged_product(3, 3, 4)):
        assert "the TVM that you tuned with" in " ".join(screen(read(text)).split())
    assert "the TVM that you tuned with" not in " ".join(screen(read(write.task_log("O"))).split())
