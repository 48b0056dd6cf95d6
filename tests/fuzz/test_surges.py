"""When a known defect counts as new, and how its usual rate gets into the store. The events are made up."""

from unittest import mock
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from repro.fuzz.events import Attributed, Failed, Found, Joined, Ran, Started
from repro.fuzz.ledger import Ledger
from repro.fuzz.shards import Coordinator, Goodbye, Hello, decode_reply, encode
from repro.fuzz.summary import summarise
from repro.fuzz.surges import record_rates
from repro.fuzz.tally import Tally
from repro.model.casefile import read_record
from repro.model.errors import InputError
from repro.model.plan import Plan
from repro.model.record import Usual, symptoms_of
from repro.store import index
from repro.store.dedup import is_open, title_of
from repro.store.files import write_record
from repro.store.folder import Store

USUAL = Usual("0.27", "cpu", {"free": (100, 10_000), "tiled": (2000, 10_000), "dlight": (0, 1000)})
PLAN = Plan(1, cases=1)


@pytest.fixture
def bug(regressions):
    return replace(read_record(regressions / "misaligned-vector-store.repro.json"), usual=(USUAL,))


@pytest.fixture
def path(tmp_path, bug):
    write_record(tmp_path / "store/bug.repro.json", bug)
    return tmp_path / "store/bug.repro.json"


def events(path, executor="cpu", release="0.27", in_a_batch=1, **families):
    """Each family has its hits and its cases."""
    bug = read_record(path)
    yield Joined(release, {"executor": executor})
    hit = Attributed(None, bug.signature, 0, "misaligned_address", title_of(bug), bug.cause, str(path))
    for family, (hits, cases) in families.items():
        for number in range(hits):
            batch = hash((family, number // in_a_batch))
            yield replace(hit, family=family, batch_seed=batch, case=None if number else bug.case)
        yield from [Ran(family, "pass")] * cases


def summary_of(path, **campaign):
    with Ledger(PLAN, path.parent, path.parents[1] / "empty") as ledger:
        tally = Tally()
        tally.take(0, ledger.tally.started)
    for event in events(path, **campaign):
        tally.take(0, event)
    return summarise(tally, Store(path.parent).records(), path.parents[1])


def run(path, name, **campaign):
    with Ledger(PLAN, path.parent, path.parents[1] / name) as ledger:
        for event in events(path, **campaign):
            ledger.take(event)
    return ledger


@pytest.mark.parametrize(
    ("campaign", "is_new"),
    [
        ({"free": (4, 400)}, False),
        ({"free": (40, 400)}, True),
        ({"free": (40, 400), "in_a_batch": 8}, False),  # five unlucky batches
        ({"free": (1000, 50_000)}, False),  # a drift, however sure
        ({"free": (2500, 50_000), "in_a_batch": 2}, True),
        ({"tiled": (80, 400)}, False),  # this family always hits it often
        ({"tiled": (800, 4000), "dlight": (30, 160)}, True),  # lost in the total
        ({"free": (40, 400), "release": "0.28"}, True),
    ],
)
def test_a_surge_is_large_and_sure(path, campaign, is_new):
    summary = summary_of(path, **campaign)
    assert (bool(summary.new), summary.unrated) == (is_new, 0)


@pytest.mark.parametrize(
    "campaign", [{"executor": "gpu"}, {"release": "0.26"}, {"free": (0, 0), "mine": (99, 400)}]
)
def test_with_no_rate_there_is_no_surge_and_the_summary_says_so(path, campaign):
    summary = summary_of(path, **{"free": (99, 400)} | campaign)
    assert (summary.new, summary.unrated) == ([], 1)
    assert "no usual rate" in summary.caveats()[0]


@pytest.mark.parametrize(
    ("rates", "is_new"),
    [((), False), ((replace(USUAL, families={"free": (900, 10_000)}),), False), ((USUAL,), True)],
)
def test_marking_a_duplicate_makes_no_surge(path, bug, rates, is_new):
    write_record(path.with_name("twin.repro.json"), replace(bug, duplicate_of="bug", usual=rates))
    assert bool(summary_of(path, free=(40, 400)).new) == is_new


def test_a_surge_has_an_example_and_teaches_the_store_nothing(path, bug):
    ledger = run(path, "surged", free=(40, 400))
    (finding,) = ledger.summary().new
    assert (finding.surge.known, finding.surge.usual_hits) == (str(path), 4)
    assert read_record(ledger.out / "surges" / path.name).case == bug.case
    assert finding.case == str(ledger.out / "surges" / path.name)
    assert "40 hits in 400" in ElementTree.parse(ledger.out / "junit.xml").find(".//failure").get("message")
    assert [each.recorded for each in record_rates(Store(path.parent), [ledger.out], False)] == [False]
    assert read_record(path) == bug
    record_rates(Store(path.parent), [ledger.out], accept_surges=True)
    assert ledger.summary().new == []


def test_a_surge_fails_the_last_shard(path):
    coordinator, replies = Coordinator(Ledger(PLAN, path.parent, path.parents[1] / "out")), []
    for shard, message in (
        (1, Hello()),
        (2, Hello()),
        *((1, event) for event in events(path, free=(40, 400))),
        (1, Goodbye()),
        (2, Goodbye()),
    ):
        coordinator.hear(shard, encode(message), replies.append)
    coordinator.close(None)
    first, second, early, last = map(decode_reply, replies)
    assert (first.plan.recheck, second.plan.recheck, len(early.new), len(last.new)) == (None, False, 0, 1)


def test_the_command_adds_up_its_runs_and_can_be_repeated(cli, path):
    run(path, "a", free=(3, 200), mine=(0, 50))
    run(path, "b", free=(1, 100))
    for _ in range(2):
        assert cli("rates", "a", "b", "./b", "--store", "store").returncode == 0
        assert read_record(path).usual[0].families == USUAL.families | {"free": (4, 300), "mine": (0, 50)}


def test_a_run_that_cannot_give_rates_is_refused(path):
    with Ledger(PLAN, path.parent, path.parents[1] / "old") as old:
        for event in (Joined("0.27", {}), Ran("tiled", "pass"), Attributed(None, "invalid_ptx: a title")):
            old.take(event)
    for ledger, cause in ((old, "too old"), (run(path, "empty"), "nothing was checked")):
        with pytest.raises(InputError, match=cause):
            record_rates(Store(path.parent), [ledger.out], False)


def test_a_new_defect_is_stored_with_the_rate_that_its_campaign_saw(tmp_path, bug):
    failed = Failed("a", bug.case, symptoms_of(bug).pop(), {"family": "tiled", "batch_seed": 1})
    with Ledger(PLAN, tmp_path / "store", tmp_path) as ledger:
        ledger.take(Joined("0.27", {"executor": "cpu"}))
        for event in (failed, *[Ran("tiled", "pass")] * 9, Found("a", replace(bug, usual=()), ())):
            ledger.take(event)
    (stored,) = Store(tmp_path / "store").records().values()
    assert stored.usual == (Usual("0.27", "cpu", {"tiled": (1, 9)}),)


def test_the_store_has_rates_for_both_executors(regressions):
    rated = [record for record in Store(regressions).records().values() if record.usual]
    assert sum(is_open(record, "0.27") for record in rated) >= 46
    assert all(record.usual_on("0.27", name) for record in rated for name in ("cpu", "gpu"))


def test_a_summary_signs_each_stored_case_once(tmp_path, bug):
    records = {
        tmp_path / f"{n}.repro.json": replace(bug, signature=f"fault {n}", cause=None) for n in range(20)
    }
    tally = Tally()
    hits = [Attributed(None, record.signature) for record in records.values()]
    for event in (Started(2, PLAN, "", ""), Joined("0.27", {}), *hits):
        tally.take(0, event)
    with mock.patch.object(index, "signatures_of", wraps=index.signatures_of) as signing:
        found = summarise(tally, records, tmp_path).findings
    assert ({finding.case for finding in found}, signing.call_count) == (set(map(str, records)), 20)
