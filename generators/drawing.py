"""Drawing cases from Hypothesis, and letting it shrink one.

One `@given` cannot run a campaign: it stops soon after the first failure. So a batch is only drawn, its cases
run elsewhere, and a batch is drawn again from the same seed when one of them is to be shrunk.
"""

import contextlib
import hashlib
import itertools
import random
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import hypothesis
from hypothesis import HealthCheck, Phase, Verbosity, configuration
from hypothesis.control import current_build_context
from hypothesis.core import encode_failure
from hypothesis.internal.conjecture import providers

from generators.families import Family
from repro.model.case import Case, Draw
from repro.model.errors import InputError, with_place
from repro.model.validation import valid_draw

# From its tenth example on, Hypothesis follows each new one with several near copies.
BATCH_SIZE = 9
_SIMPLEST_EVERY = 20  # batches, the first example is run too. It is the simplest, and seldom worth it
_REMEMBERED_CASES = 1 << 16
_STALE_BATCHES = 50  # in a row with nothing new: the family's space is used up
_SETTINGS = hypothesis.settings(
    database=None,
    deadline=None,
    derandomize=False,
    max_examples=BATCH_SIZE,
    phases=[Phase.generate, Phase.shrink],
    print_blob=False,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)

Batches = Callable[[Family, int], list[Draw]]  # from a batch's seed


@dataclass(frozen=True)
class Drawn:
    family: Family
    batch_seed: int
    draw: Draw


class Shrunk(NamedTuple):
    draw: Draw
    choices: str | None  # the answers that Hypothesis gave the strategy, from which `redraw` makes it again


class _Interesting(Exception):
    pass


class _Enough(BaseException):
    """Stops a batch. It is not an Exception, so that Hypothesis lets it through."""


@contextlib.contextmanager
def hypothesis_home(scratch: Path) -> Iterator[None]:
    """Keep Hypothesis's files in `scratch`, and make what it draws depend on the seed alone.

    It would otherwise mix in the constants of whatever modules this process has imported from a checkout.
    """
    configuration.set_hypothesis_home_dir(scratch / "hypothesis")
    try:
        # No setting does this. Should the name go, `shrink_drawn` leaves more to the reducer.
        with mock.patch.object(providers, "is_local_module_file", lambda path: False, create=True):
            yield
    finally:
        configuration.set_hypothesis_home_dir(None)


@contextlib.contextmanager
def quick_thread_switches() -> Iterator[None]:
    """Shorten Python's switch interval, or a case waits 5 ms for the drawing thread each time it wakes."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(usual / 10)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def draw_batch(family: Family, batch_seed: int) -> list[Draw]:
    """Return the batch for this seed, the same in any process. An error of the family is an InputError."""
    draws: list[Draw] = []
    _run_batch(family, batch_seed, draws.append)
    return draws


def draw_forever(
    families: list[Family],
    seed: int,
    stream: str,
    remark: Callable[[str], object] = lambda text: None,
    batches: Batches = draw_batch,
) -> Iterator[Drawn]:
    """Yield distinct cases from each family in turn, by its share, until all are used up.

    An error in a user's family is bad input. One in ours costs only its batch, and goes to `remark`.
    """
    turns = sorted(
        (turn / f.share, position) for position, f in enumerate(families) for turn in range(f.share)
    )
    sources = {
        position: _distinct(family, seed, stream, remark, batches) for position, family in enumerate(families)
    }
    for _, position in itertools.cycle(turns):
        if not sources:
            return
        if position in sources:
            if (drawn := next(sources[position], None)) is None:
                remark(f"the family {families[position].name} is used up: it draws nothing new")
                del sources[position]
            else:
                yield drawn


def shrink_drawn(drawn: Drawn, still_fails: Callable[[Case], bool], may_go_on: Callable[[], bool]) -> Shrunk:
    """Return the simplest failing draw that Hypothesis finds while `may_go_on`, or else `drawn`'s own."""
    best = Shrunk(drawn.draw, None)  # which stays if the seed no longer leads there
    answers = {drawn.draw.case: True}

    def test(draw: Draw) -> None:
        nonlocal best
        if best.choices is None:
            if draw.case != drawn.draw.case:
                return
            best = Shrunk(drawn.draw, _choices_so_far())
        if draw.case not in answers:
            if not may_go_on():
                raise _Enough
            answers[draw.case] = still_fails(draw.case)
            best = Shrunk(draw, _choices_so_far()) if answers[draw.case] else best
        if answers[draw.case]:
            raise _Interesting

    with contextlib.suppress(_Interesting, _Enough):
        _run_batch(drawn.family, drawn.batch_seed, test)
    return best


def redraw(family: Family, choices: str) -> Draw | None:
    """Draw from the family with a Shrunk's `choices`. Return None if its strategy no longer accepts them."""
    found = []

    @hypothesis.reproduce_failure(hypothesis.__version__, choices.encode(errors="replace"))
    @_SETTINGS
    @hypothesis.given(family.cases(random.Random(0)))
    def replay(value: Any) -> None:
        if _choices_so_far() == choices:
            found.append(_as_draw(family, value))

    # Hypothesis always raises here, since no test fails. An error of the family's recurs in the campaign.
    with contextlib.suppress(Exception, SystemExit):
        replay()
    return found[0] if found else None


def _choices_so_far() -> str:
    """Return the running example's choices, in the form that `@reproduce_failure` takes."""
    return encode_failure(current_build_context().data.choices).decode()


def _distinct(
    family: Family, seed: int, stream: str, remark: Callable[[str], object], batches: Batches
) -> Iterator[Drawn]:
    seen: OrderedDict[int, None] = OrderedDict()
    stale = 0
    for number in itertools.count():
        batch_seed = int.from_bytes(
            hashlib.blake2b(f"{seed} {stream} {family.name} {number}".encode()).digest()[:6]
        )
        draws: list[Draw] = []
        try:
            draws = batches(family, batch_seed)
        except InputError as error:
            if not family.is_built_in:
                raise
            remark(str(error)[:200])
        stale += 1
        for draw in draws[1:] + draws[: number % _SIMPLEST_EVERY == 0]:
            if (key := hash(draw.case)) not in seen:
                seen[key], stale = None, 0
                if len(seen) > _REMEMBERED_CASES:
                    seen.popitem(last=False)
                yield Drawn(family, batch_seed, draw)
        if stale >= _STALE_BATCHES:
            return


def _run_batch(family: Family, batch_seed: int, test: Callable[[Draw], None]) -> None:
    raised_by_test: list[BaseException] = []

    @hypothesis.seed(batch_seed)
    @_SETTINGS
    @hypothesis.given(family.cases(random.Random(batch_seed)))
    def batch(value: Any) -> None:
        try:
            test(_as_draw(family, value))
        except _Interesting:
            raise
        except Exception as error:
            raised_by_test.append(error)  # not for Hypothesis to shrink
            raise _Enough from None

    try:
        batch()
    except _Enough:
        if raised_by_test:
            raise raised_by_test[0] from None
        raise
    except _Interesting:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"the family {family.name} cannot draw a case: {with_place(error)}") from error


def _as_draw(family: Family, value: object) -> Draw:
    if family.is_built_in and isinstance(value, Draw):  # our tests show that these are valid
        return value
    try:
        return valid_draw(value)
    except InputError as error:
        raise InputError(f"the family {family.name} gave {error}") from None
