"""Marks, fixes and rates in case files, and what merging makes of them."""

import json

import pytest
from msgspec.structs import replace

from repro.model.casefile import decode_record, encode_record, read_record
from repro.model.errors import InputError
from repro.model.record import Expectation, Thread, Usual, symptoms_of
from repro.store.files import write_record
from repro.store.folder import Store
from repro.store.lifecycle import with_expectation
from repro.store.listing import rows_of
from repro.store.marks import Marks, set_marks

URL = "https://example.org/issues/1"
THREAD = Thread("https://example.org/pull/2", "It added the pass.")
OTHER_THREAD = Thread("https://example.org/issues/3", "The same error.")
USUAL = Usual("0.27", "cpu", {"tiled": (1, 100)})


@pytest.fixture
def bug(regressions):
    stored = read_record(regressions / "misaligned-vector-store.repro.json")
    return replace(
        stored, description=None, related=None, usual=(), targets={}, expect={"0.27": stored.expect["0.27"]}
    )


@pytest.fixture
def other(regressions):
    return read_record(regressions / "reindex-reads-the-padding.repro.json")


def larger(record):
    return replace(record, case=replace(record.case, workload=replace(record.case.workload, batch=9)))


def store_of(folder, **records):
    for name, record in records.items():
        write_record(folder / f"{name}.repro.json", record)
    return Store(folder)


def merged(ours, theirs):
    list(ours.merge_all(theirs.records(), theirs.records()))
    return {path.name.partition(".")[0]: record for path, record in ours.records().items()}


def test_the_command_marks_and_unmarks(cli, tmp_path, bug, other):
    store_of(tmp_path, a=replace(bug, cause=None, trigger=None, reach=None), b=other)
    before = (tmp_path / "a.repro.json").read_text()
    marks = ("--filed", URL, "--wont-fix", "--duplicate-of", "b.repro.json")
    assert cli("mark", "a.repro.json", *marks).returncode == 0
    row = next(row for row in rows_of(Store(tmp_path).records()) if row.case.endswith("a.repro.json"))
    assert (row.status, row.filed, row.wont_fix, row.duplicate_of) == ("open", URL, True, "b")
    assert json.loads((tmp_path / "a.repro.json").read_text())["format"] == 2
    assert cli("mark", "a.repro.json", "--clear").stdout == "a.repro.json: no mark\n"
    assert (tmp_path / "a.repro.json").read_text() == before
    assert json.loads(before)["format"] == 1


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (Marks(filed="javascript:alert(1)"), "http or https"),
        (Marks(filed=""), "http or https"),
        (Marks(filed=f"{URL}\x1b"), "http or https"),
        (Marks(duplicate_of="z"), "no case of that name"),
        (Marks(duplicate_of="b"), "duplicate of itself"),
    ],
)
def test_a_bad_mark_changes_no_file(tmp_path, bug, other, marks, cause):
    store = store_of(tmp_path, a=bug, b=replace(other, duplicate_of="a"), c=bug)
    before = store.records()
    with pytest.raises(InputError, match=cause):
        set_marks([tmp_path / "c.repro.json", tmp_path / "a.repro.json"], None, marks)
    assert store.records() == before


@pytest.mark.parametrize(
    ("key", "cause"),
    [
        ({"filed": "javascript:alert(1)"}, "http or https"),
        ({"related": [{"url": "javascript:alert(1)", "relation": "x"}]}, "a related thread is at an http"),
        ({"related": [{"url": URL, "relation": " "}]}, "how that thread is related"),
        ({"usual": [{"release": "0.27", "executor": "cpu", "families": {"a": [0, 0]}}]}, "in 0 cases"),
    ],
)
def test_a_file_with_a_bad_mark_or_rate_is_refused(bug, key, cause):
    with pytest.raises(InputError, match=cause):
        decode_record(json.dumps(json.loads(encode_record(bug)) | key))


@pytest.mark.parametrize("ours_is_larger", [False, True])
def test_merging_keeps_the_marks_and_rates_of_both(tmp_path, bug, ours_is_larger):
    ours, theirs = (larger(bug), bug) if ours_is_larger else (bug, larger(bug))
    their_rates = replace(USUAL, families={"tiled": (90, 100), "free": (2, 50)})
    assert merged(
        store_of(tmp_path / "ours", a=replace(ours, filed=URL, usual=(USUAL,))),
        store_of(tmp_path / "theirs", b=replace(theirs, wont_fix=True, usual=(their_rates,))),
    ) == {
        "a": replace(
            bug,
            filed=URL,
            wont_fix=True,
            usual=(replace(USUAL, families={"tiled": (1, 100), "free": (2, 50)}),),
        )
    }


def test_the_command_notes_related_threads(cli, tmp_path, bug):
    store_of(tmp_path, a=bug)

    def related_after(*options, status=0):
        assert cli("mark", "a.repro.json", *options).returncode == status
        return read_record(tmp_path / "a.repro.json").related

    first = ("--related", f"{THREAD.url} old words", "--related", f"{OTHER_THREAD.url}\tThe same\n error.")
    assert related_after(*first) == (replace(THREAD, relation="old words"), OTHER_THREAD)
    assert related_after("--related", f" {THREAD.url} {THREAD.relation}") == (THREAD, OTHER_THREAD)
    for bad in (("--related", URL), ("--related", ""), (*first, "--nothing-related")):
        assert related_after(*bad, status=2) == (THREAD, OTHER_THREAD)
    assert related_after("--nothing-related") == related_after("--wont-fix") == ()
    assert related_after("--clear") is None


@pytest.mark.parametrize("ours_is_larger", [False, True])
@pytest.mark.parametrize(
    ("ours", "theirs", "together"),
    [
        (None, (), ()),
        ((), None, ()),
        ((), (THREAD,), (THREAD,)),
        ((THREAD,), (), (THREAD,)),
        ((THREAD,), (OTHER_THREAD, replace(THREAD, relation="theirs")), (THREAD, OTHER_THREAD)),
    ],
)
def test_merging_keeps_what_both_searches_found(tmp_path, bug, ours_is_larger, ours, theirs, together):
    our_case, their_case = (larger(bug), bug) if ours_is_larger else (bug, larger(bug))
    assert merged(
        store_of(tmp_path / "ours", a=replace(our_case, related=ours)),
        store_of(tmp_path / "theirs", b=replace(their_case, related=theirs)),
    ) == {"a": replace(bug, related=together)}


def test_a_merged_duplicate_takes_our_name_for_its_original(tmp_path, bug, other):
    theirs = store_of(tmp_path / "theirs", b=replace(other, duplicate_of="z"), z=bug)
    assert merged(store_of(tmp_path / "ours", a=bug), theirs)["b"].duplicate_of == "a"


def test_merging_makes_no_circle_of_duplicates(tmp_path, bug, other):
    ours = store_of(tmp_path / "ours", a=replace(bug, duplicate_of="b"), b=other)
    theirs = store_of(tmp_path / "theirs", a=bug, b=replace(other, duplicate_of="a"))
    assert [record.duplicate_of for record in merged(ours, theirs).values()] == ["b", None]


def test_a_fix_and_a_return_under_one_release_are_kept_and_merged(tmp_path, bug):
    fixed = with_expectation(bug, "0.27", Expectation("fixed"))
    back = with_expectation(fixed, "0.27", bug.expect["0.27"])
    assert symptoms_of(fixed) == symptoms_of(bug)
    ours, with_fix = store_of(tmp_path / "ours", a=bug), store_of(tmp_path / "fixed", a=fixed)
    assert merged(ours, with_fix) == {"a": fixed}
    assert merged(ours, store_of(tmp_path / "back", a=back)) == merged(ours, with_fix) == {"a": back}
    assert rows_of(ours.records())[0].status == "regressed"


def test_a_fixed_case_does_not_replace_an_open_one_with_its_cause(tmp_path, bug):
    fixed = with_expectation(bug, "0.27", Expectation("fixed"))
    ours, theirs = store_of(tmp_path / "ours", a=larger(bug)), store_of(tmp_path / "theirs", b=fixed)
    assert merged(ours, theirs) == {"a": larger(bug), "b": fixed}


def test_a_defect_that_was_found_behind_a_fix_survives_a_merge(tmp_path, bug):
    theirs = {"a": larger(bug), "b": with_expectation(bug, "0.27", Expectation("fixed"))}
    assert merged(store_of(tmp_path / "ours", b=bug), store_of(tmp_path / "theirs", **theirs)) == theirs


@pytest.mark.parametrize("mark", [{"filed": URL}, {"related": (THREAD,)}, {"related": ()}])
def test_an_output_over_a_marked_case_sets_it_aside(tmp_path, bug, mark):
    store_of(tmp_path, a=replace(bug, **mark))
    store_of(tmp_path, a=bug)
    assert [read_record(path) for path in tmp_path.glob("*.orig")] == [replace(bug, **mark)]
