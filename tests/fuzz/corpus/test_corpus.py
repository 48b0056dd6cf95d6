import json
import shutil

from repro.fuzz.corpus.choosing import choose
from repro.model.casefile import name_of
from repro.reduce.nearest import nearest_from_provenance
from repro.store.dedup import still_fails
from repro.store.folder import Store

PASS, DTYPE = ("pass", "a"), ("dtype", "b")
DETAILS = {("change", str(number)) for number in range(50)}


def test_a_basic_feature_comes_before_any_number_of_details_and_each_is_had_twice_at_most():
    candidates = {"details": DETAILS, "a": {PASS}, "again": {PASS}, "third": {PASS}, "had": {DTYPE}}
    assert list(choose(candidates, [{DTYPE}, {DTYPE}], lambda key: True)) == ["a", "details", "again"]


def test_an_unhealthy_candidate_covers_nothing():
    candidates = {"broken": {PASS, DTYPE}, "a": {PASS}, "b": {DTYPE}}
    assert list(choose(candidates, [], lambda key: key != "broken")) == ["a", "b"]


def test_it_adds_each_nearest_case_once_and_changes_no_file(cli, regressions, tmp_path):
    (tmp_path / "store").mkdir()
    shutil.copy(regressions / "misaligned-vector-store.repro.json", tmp_path / "store")

    def grow(most):
        words = (
            "--store",
            "store",
            "--out",
            "out",
            "--cases",
            6,
            "--most",
            most,
            "--executor",
            "cpu",
            "--json",
        )
        return json.loads(cli("corpus", *words).stdout)

    first = grow(2)
    assert (first["cases"], first["added"][0]) == (2, "out/near-misaligned-vector-store.repro.json")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    second = grow(3)
    assert (second["cases"], len(second["added"])) == (3, 1)
    assert all(path.read_bytes() == content for path, content in before.items())


def test_the_shipped_corpus_has_each_defects_nearest_passing_case(regressions):
    healthy = Store(regressions.parent / "healthy").records().values()
    cases, neighbours = {it.case for it in healthy}, {it.provenance.get("nearest_to") for it in healthy}
    lacking = [
        path.name
        for path, record in Store(regressions).records().items()
        if (nearest := nearest_from_provenance(record.provenance)) and record.blame == "compiler"
        if still_fails(record, "0.27") and nearest[0] not in cases and name_of(path) not in neighbours
    ]
    assert lacking == []
