"""A cell of the process matrix: how a worker is started, and from what kind of parent."""

from typing import Literal

from repro.model.errors import InputError
from repro.model.kernel import Data

Start = Literal["fork", "spawn", "forkserver"]
Parent = Literal["clean", "cuda"]


class Cell(Data, frozen=True):
    start: Start
    parent: Parent

    def __str__(self) -> str:
        return f"{self.start}:{self.parent}"

    @staticmethod
    def parse(text: str) -> "Cell":
        for cell in ALL_CELLS:
            if text == str(cell):
                return cell
        raise InputError(f"{text[:40]!r} is not a cell; choose from {', '.join(map(str, ALL_CELLS))}")


FORK, SPAWN = Cell("fork", "clean"), Cell("spawn", "clean")
FORK_AFTER_CUDA = Cell("fork", "cuda")  # fails for every kernel, so it counts only when selected
SWEEP_CELLS = (FORK, SPAWN)
CLEAN_CELLS = (*SWEEP_CELLS, Cell("forkserver", "clean"))
ALL_CELLS = (*CLEAN_CELLS, FORK_AFTER_CUDA, Cell("spawn", "cuda"), Cell("forkserver", "cuda"))
