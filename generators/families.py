"""Loading families by name: the built-in ones, and a user's own as `module:name`."""

import importlib
import importlib.util
import random
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from hypothesis.strategies import SearchStrategy

from repro.model.errors import InputError, with_place

Cases = Callable[[random.Random], SearchStrategy[Any]]

_HERE = "_current_folder"  # the package name under which the current folder is imported
# Each family's share of a campaign that names none. It follows the defects that only that family hits, for
# its cost: `python -m benchmarks.families` measures that, and docs/results.md has the figures.
SHARES = {
    "tiled": 2,
    "pooling": 2,
    "free": 20,
    "autotvm_nchw": 1,
    "autotvm_nhwc": 1,
    "autotvm_depthwise": 1,
    "autotvm_winograd": 1,
    "metaschedule": 2,
    "dlight": 1,
    "tensor_core": 2,
    "arithmetic": 1,
    "relax": 10,
    "language": 2,
}


@dataclass(frozen=True)
class Family:
    name: str
    cases: Cases  # of Draws or Cases
    share: int = 1

    @property
    def is_built_in(self) -> bool:
        return self.name in SHARES

    @property
    def draws_a_seed(self) -> bool:
        """Whether the schedule comes from a seed or from TVM, so that Hypothesis cannot shrink it."""
        return self.name in ("free", "metaschedule", "dlight")


def load_families(names: Sequence[str]) -> list[Family]:
    """Return the named families with equal shares, or with no names all built-in ones with SHARES."""
    if not names:
        return [Family(name, _built_in(name), share) for name, share in SHARES.items()]
    return [Family(name, _own(name) if ":" in name else _built_in(name)) for name in dict.fromkeys(names)]


def _built_in(name: str) -> Cases:
    if name not in SHARES:
        raise InputError(f"{name!r} is not a family: choose from {', '.join(SHARES)}, or give module:name")
    cases: Cases = importlib.import_module(f"generators.{name}").cases
    return cases


def _own(name: str) -> Cases:
    module, _, attribute = name.partition(":")
    try:
        found = getattr(_import_own(module), attribute)
        strategy = found if isinstance(found, SearchStrategy) or not callable(found) else found()
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot load the family {name}: {with_place(error)}") from None
    if not isinstance(strategy, SearchStrategy):
        raise InputError(f"{name} must be a Hypothesis strategy of Cases, or a function that returns one")
    return lambda batch: strategy


def _import_own(module: str) -> ModuleType:
    """Import a user's module. The current folder wins, even over a taken name such as `generators`."""
    here, parts = Path.cwd(), module.split(".")
    if str(here) not in sys.path:
        sys.path.append(str(here))  # an installed command does not search the current folder
    stem = here.joinpath(*parts)
    if not (Path(f"{stem}.py").is_file() or (stem / "__init__.py").is_file()) or _is_from(here, parts[0]):
        return importlib.import_module(module)
    package = sys.modules.setdefault(_HERE, ModuleType(_HERE))
    package.__path__ = [str(here)]
    return importlib.import_module(f"{_HERE}.{module}")


def _is_from(folder: Path, name: str) -> bool:
    spec = importlib.util.find_spec(name)
    places = [*(spec.submodule_search_locations or [spec.origin or ""])] if spec else []
    return any(Path(place).parent.resolve() == folder for place in places)
