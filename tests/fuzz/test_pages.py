"""What a person reads first at the end of a campaign. The events are made up from stored cases."""

import html

import pytest
from msgspec.structs import replace

from repro.fuzz.events import Attributed, Failed, Found, Joined, Ran, Returned
from repro.fuzz.ledger import Ledger
from repro.model.casefile import read_record
from repro.model.plan import Plan
from repro.model.record import symptoms_of
from repro.model.verdict import CellResult, Evidence
from repro.store.dedup import fault_of, title_of
from repro.store.files import write_record

RACE, TRAP, ERROR = (
    "no-barrier-for-equal-indices",
    "misaligned-vector-store",
    "dlight-gemv-tile-has-variable-extent",
)
WRONG_RESULT = "bias-inlined-into-reduction"


@pytest.fixture
def stored(regressions):
    return lambda name: read_record(regressions / f"{name}.repro.json")


@pytest.fixture
def pages(tmp_path):
    """The terminal summary, the Markdown and the HTML of a campaign, with their escapes undone."""

    def pages(*events):
        with Ledger(Plan(1, cases=1), tmp_path / "store", tmp_path / "out") as ledger:
            for event in (Joined("0.27", {"executor": "cpu"}), Ran("tiled", "pass"), *events):
                ledger.take(event)
        return [
            "\n".join(ledger.summary_lines(ledger.summary())),
            (tmp_path / "out/summary.md").read_text().replace("\\", ""),
            html.unescape((tmp_path / "out/report.html").read_text().partition("<body>")[2]),
        ]

    return pages


def test_the_verdict_comes_first_then_the_worst_new_defect_and_the_counts_last(pages, stored, tmp_path):
    known, path = stored(WRONG_RESULT), tmp_path / "store/known.repro.json"
    write_record(path, known)
    hit = Attributed(None, known.signature, 0, fault_of(known), title_of(known), known.cause, str(path))
    new = [stored(name) for name in (RACE, TRAP, ERROR)]
    assert list(map(fault_of, new)) == ["data_race", "misaligned_address", "compiler_error"]
    titles = list(map(title_of, (*new, known)))
    assert titles != sorted(titles)
    shown = pages(hit, *(Found(str(at), record, ()) for at, record in enumerate(reversed(new))))
    in_one_line = "known  known (wrong_result, blame: compiler, 1 hit)"  # the terminal names its case file
    for page, last in zip(shown, (in_one_line, titles[-1], titles[-1]), strict=True):
        assert "3 new defects, 1 known" in page.strip().partition("\n")[0]
        places = [page.index(text) for text in (*titles[:-1], last, "1 passed, 0 failed")]
        assert places == sorted(places)


def test_a_failure_that_was_not_examined_is_in_the_verdict(pages, stored):
    record = stored(TRAP)
    for page in pages(Failed("a", record.case, symptoms_of(record).pop(), {})):
        assert "No new defect, 1 failure not examined" in page.strip().partition("\n")[0]


@pytest.mark.parametrize(
    ("before", "line"),
    [
        ("\n", "AttributeError: 'FloorDiv' object has no attribute 'value'"),
        ("ScheduleError: An error occurred\n@T.prim_func\n", "Error message: The loop is not outermost"),
        ("SIGABRT (Aborted)\nterminate called\n  ", "what(): Check failed: (it != end) is false"),
        ("kernel.cu(3): warning #177-D: unused\n", 'kernel.cu(66): error: identifier "ax1" is undefined'),
    ],
)
def test_a_defect_is_listed_with_its_error_as_it_was_printed(pages, stored, before, line):
    record = replace(stored(ERROR), evidence=Evidence(f"{before}{line}\nthe rest"))
    terminal, markdown, page = pages(Found("a", record, ()))
    for text in (terminal, markdown, page.partition("</summary>")[0]):
        assert line in text and "the rest" not in text


@pytest.mark.parametrize("is_the_same", [True, False])
def test_a_fixed_case_that_fails_for_another_cause_does_not_show_the_old_error(
    pages, stored, tmp_path, is_the_same
):
    record, path = stored(ERROR), tmp_path / "store/fixed.repro.json"
    write_record(path, record)
    title = title_of(record if is_the_same else stored(TRAP))
    for page in pages(Returned(str(path), title, fault_of(record), record, is_the_same)):
        assert (record.evidence.message in page) == is_the_same


@pytest.mark.parametrize(("failures", "is_shown"), [(2, False), (1, True), (0, True)])
def test_the_matrix_is_shown_only_if_its_cells_differ_for_this_kernel(pages, stored, failures, is_shown):
    outcome = ("fault", "misaligned_address") if failures else ("pass", None)
    cells = (
        CellResult("fork", "cuda", "fault", "init_after_fork", 2, 2),
        CellResult("fork", "clean", "fault", "misaligned_address", 2, 2),
        CellResult("spawn", "clean", *outcome, 2, failures),
    )
    assert ("spawn:clean" in pages(Found("a", stored(TRAP), cells))[2]) == is_shown
