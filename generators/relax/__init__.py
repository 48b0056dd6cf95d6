"""The `relax` family: small Relax graphs, which plain `tvm.compile` legalises, fuses and schedules."""

import functools
import random

from hypothesis import strategies as st

from generators.relax import detection, elementwise, images, indexing, products, reductions
from generators.relax.sketch import Move, Sketch, Value
from repro.model.case import Case, Draw
from repro.model.workloads import Graph

MOVES = [
    move for part in (elementwise, images, products, reductions, indexing, detection) for move in part.MOVES
]
_FIRST = {at: move.first for at, move in enumerate(MOVES) if move.first}
_MOST_MOVES = 6
_GOES_ON = 65  # percent, after each move
_BRANCHES = 10  # percent of the later moves start from an earlier value, which may give a second result


@st.composite
def graphs(draw: st.DrawFn) -> Graph:
    """Draw one operator on a new input, and then a few more on what that gives."""
    g = Sketch(draw)
    while not g.attempt(functools.partial(_start, g, MOVES[g.pick(_FIRST)])):
        pass
    for _ in range(_MOST_MOVES - 1):
        if not g.chance(_GOES_ON):
            break
        x = g.pick(g.values[::-1]) if g.chance(_BRANCHES) else g.values[-1]
        if options := _later(x.dtype, x.rank):
            g.attempt(functools.partial(MOVES[g.pick(options)].add, g, x))
    return g.graph()


def cases(batch: random.Random) -> st.SearchStrategy[Draw]:
    return graphs().map(lambda graph: Draw(Case(graph)))


def _start(g: Sketch, move: Move) -> Value:
    x = g.tensor(move.start(g, g.pick(move.ranks)), g.pick(move.dtypes))
    g.values.append(x)
    return move.add(g, x)


@functools.cache
def _later(dtype: str, rank: int) -> dict[int, int]:
    return {
        at: move.later
        for at, move in enumerate(MOVES)
        if move.later and dtype in move.dtypes and rank in move.ranks
    }
