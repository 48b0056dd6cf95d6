import json

import pytest

from repro.model import limits
from repro.model.arrays import exact_magnitude, input_array, pack, unpack
from repro.model.casefile import decode_record, encode_record, read_record
from repro.model.errors import InputError
from repro.model.text import read_text

# Format 1, as released. This text must open in every later release.
FORMAT_1 = """{
  "format": 1,
  "signature": "wrong_result: wrong result, with vectorize",
  "blame": "compiler",
  "workload": {"operator": "conv2d", "batch": 1, "in_channels": 2, "out_channels": 2, "size": [4, 4], "window": [1, 1]},
  "steps": [
    {"op": "get_sblock", "args": {"name": "conv2d_nchw"}, "out": ["conv"]},
    {"op": "get_loops", "args": {"block": "conv"}, "out": ["n", "*_"]},
    {"op": "split", "args": {"loop": "n", "factors": [null, 4]}, "out": ["outer", "_"]},
    {"op": "bind", "args": {"loop": "outer", "thread_axis": "blockIdx.x"}}
  ],
  "target": {"arch": "sm_80", "image": "ptx"},
  "expect": {
    "0.9": {"status": "passes"},
    "0.25": {"status": "open", "symptoms": {"gpu": [{"fault": "wrong_result", "stage": "compare", "rule": "wrong-values"}]}},
    "0.27": {"status": "fixed"}
  }
}"""  # noqa: E501


def changed(**fields):
    return json.dumps(json.loads(FORMAT_1) | fields)


def test_format_1_opens_whole():
    record = decode_record(FORMAT_1)
    assert [step.python() for step in record.case.steps] == [
        'conv = sch.get_sblock("conv2d_nchw")',
        "n, *_ = sch.get_loops(conv)",
        "outer, _ = sch.split(n, [None, 4])",
        'sch.bind(outer, "blockIdx.x")',
    ]
    assert (record.case.workload.output_shape, record.case.target.arch) == ((1, 2, 4, 4), "sm_80")
    assert decode_record(encode_record(record)) == record
    assert hash(decode_record(encode_record(record)).case) == hash(record.case)


@pytest.mark.parametrize(
    ("release", "listed"),
    [("0.8", None), ("0.10", "0.9"), ("0.26", "0.25"), ("0.27", "0.27"), ("1.0", "0.27")],
)
def test_an_unlisted_release_inherits_the_newest_earlier_expectation(release, listed):
    assert (decode_record(FORMAT_1).expectation_for(release) or [None])[0] == listed


def test_stored_cases_survive_a_rewrite(regressions):
    paths = list(regressions.glob("*.repro.json"))
    assert paths
    for path in paths:
        record = read_record(path)
        assert decode_record(encode_record(record)) == record


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_an_editors_encoding_and_line_ends_change_nothing(tmp_path, encoding):
    path = tmp_path / "saved.repro.json"
    path.write_bytes(FORMAT_1.replace("\n", "\r\n").encode(encoding))
    assert read_record(path) == decode_record(FORMAT_1)


def test_a_case_pasted_with_its_markdown_fence():
    assert decode_record(f"\n```json\n{FORMAT_1}\n```\n") == decode_record(FORMAT_1)


def step(op, **args):
    return changed(steps=[*json.loads(FORMAT_1)["steps"], {"op": op, "args": args}])


def kernel(**buffer):
    buffers = [{"name": "a", "role": "output", "dtype": "float32", "shape": [1]} | buffer]
    return json.dumps({"format": 1, "kernel": {"source": [""], "buffers": buffers, "launches": []}})


BAD = {
    "the file is empty": "\n",
    "truncated": FORMAT_1[:200],
    "invalid JSON": "<<<<<<< HEAD\n" + FORMAT_1,
    "one JSON object": "[]",
    'needs "format"': changed(format="1"),
    "format 4 is newer": changed(format=4, novelty=1),
    "unknown field `stesp`": changed(stesp=[]),
    "appears twice": '{"format": 1, "steps": [], "steps": []}',
    "nests too deeply": "[" * 100_000,
    "not a text file": "\x89PNG\0\0\0",
    "not a schedule primitive": step("__class__"),
    "has no argument 'lop'": step("unroll", lop="n"),
    "no earlier step defines": step("unroll", loop="missing"),
    "only arithmetic": step("transform_block_layout", block="conv", index_map="lambda i: open('x', 'w')"),
    "not a valid ann_key": step("annotate", block_or_loop="n", ann_key="pragma_import_c", ann_val=1),
    "exactly one function": changed(workload={"operator": "tvmscript", "source": ["import os"]}),
    "the limit is": kernel(shape=[1 << 20, 1 << 20]),
    "cannot name a buffer": kernel(name="a; b"),
    "the number of steps": changed(steps=[{"op": "get_sblock", "args": {"name": "a"}}] * (limits.STEPS + 1)),
    "arch must be": changed(target={"arch": "--help"}),
    "needs a symptom": changed(expect={"0.27": {"status": "open"}}),
    "half of a surrogate": changed(description="\ud800"),
    "is not a cell": changed(cell="fork"),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_named_with_its_cause(tmp_path, cause):
    path = tmp_path / "bad.repro.json"
    path.write_text(BAD[cause])
    with pytest.raises(InputError) as raised:
        read_record(path)
    assert str(raised.value).startswith(f"{path}: ")
    assert cause in str(raised.value)


def test_a_provenance_that_can_be_read_can_be_written_and_a_deeper_one_is_refused():
    def nested(depth):
        return changed(provenance={"notes": json.loads("[" * depth + "]" * depth)})

    deepest = decode_record(nested(limits.DATA_DEPTH - 2))
    assert decode_record(encode_record(deepest)) == deepest
    for depth in (limits.DATA_DEPTH - 1, 600):
        with pytest.raises(InputError, match="nests too deeply"):
            decode_record(nested(depth))


def test_a_stored_seed_always_gives_the_same_inputs():
    assert input_array(7, 1, (8,), "int8", -9, 9).tolist() == [9, 6, -6, -2, -8, 6, 1, -7]
    assert set(input_array(0, 0, (999,), "float16", -2, 2).tolist()) == {-2, -1, 1, 2}


@pytest.mark.parametrize("terms", [1, 9, 1152, 2048])
def test_float16_sums_stay_exact(terms):
    largest, one_in = exact_magnitude("float16", terms, 2)
    assert one_in == 1
    assert terms * largest**2 <= 2048 < terms * (largest + 1) ** 2


def test_an_expected_output_of_the_wrong_size_is_refused():
    with pytest.raises(InputError, match="does not have the buffer's 16 bytes"):
        unpack(pack(input_array(0, 0, (1 << 16,), "float32", 1, 1)), (4,), "float32")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("padding", [0, 300_000], ids=["short", "late in a long file"])
def test_no_character_is_lost(tmp_path, encoding, padding):
    text = "x = 1\n" * (padding // 6) + "# the caf\u00e9\u2019s tile \u2026 is 4\u00d74\n"
    (tmp_path / "script.py").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "script.py", 1 << 21) == text


@pytest.mark.parametrize(
    ("name", "text"), [("tile.py", "sch = 1"), ("tile", '"""Mine."""\nfrom tvm import te\n')]
)
def test_a_script_in_place_of_a_case_file_is_called_one(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match="this is a script"):
        read_record(tmp_path / name)
