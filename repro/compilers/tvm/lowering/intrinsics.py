"""TVM's tensor intrinsics for CUDA, each parsed and registered only when it is needed.

Importing `tvm.s_tir.tensor_intrin.cuda` parses hundreds of TVMScript functions, for every architecture.
This runs the same file of the same TVM, and holds back its calls of `TensorIntrin.register`. The real module
cannot be imported afterwards, since it would register them again: so none of this is for a user's process.
"""

import ast
import contextlib
import functools
import inspect
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import tvm

_MODULE = "tvm.s_tir.tensor_intrin.cuda"
_MISSING = re.compile(r"TensorIntrin '(\w+)' is not registered")
_Made = TypeVar("_Made")


def register(name: str) -> None:
    """Register one of TVM's CUDA intrinsics. Do nothing if it is registered already, or is not TVM's."""
    registry = getattr(tvm.s_tir, "TensorIntrin", None) or tvm.tirx.TensorIntrin  # moved in 0.27
    if registry.get(name, allow_missing=True) is None and is_tvms(name):
        _run([_source()[1][name]], _module())


def is_tvms(name: str) -> bool:
    """Whether TVM defines the intrinsic, so that any process can register it by its name."""
    return name in _source()[1]


def registering_missing(make: Callable[[], _Made]) -> _Made:
    """Call `make`, and retry after registering each intrinsic that TVM's error names as missing."""
    try:
        return make()
    except Exception as error:
        if not (missing := _MISSING.search(str(error))) or not is_tvms(missing[1]):
            raise
    register(missing[1])
    return registering_missing(make)


@contextlib.contextmanager
def on_demand() -> Iterator[None]:
    """Stand in for the module while dlight's rules run, which import it to ask for groups of intrinsics."""
    if _MODULE in sys.modules:
        yield
        return
    sys.modules[_MODULE] = _Groups(_MODULE)
    try:
        yield
    finally:
        del sys.modules[_MODULE]


class _Groups(ModuleType):
    """A stand-in for the module, which registers a group of intrinsics when that is asked for."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # as `inspect` asks of every module
            raise AttributeError(name)
        found = getattr(_module(), name)

        def registered(*args: Any, **kwargs: Any) -> dict[str, str]:
            group: dict[str, str] = found(*args, **kwargs)
            for intrinsic in group.values():
                register(intrinsic)
            return group

        return registered if name.endswith("_intrin_group") else found


def _path() -> Path:
    return Path(tvm.__path__[0], "s_tir", "tensor_intrin", "cuda.py")


@functools.cache
def _source() -> tuple[list[ast.stmt], dict[str, ast.stmt]]:
    """Parse the file. Return its other statements, and each registration by the intrinsic's name."""
    others, registrations, names = list[ast.stmt](), dict[str, ast.stmt](), dict[str, str]()
    for statement in ast.parse(_path().read_bytes()).body:
        match statement:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("TensorIntrin"), "register"), [name, *_])):
                text = names[name.id] if isinstance(name, ast.Name) else ast.literal_eval(name)
                registrations[text] = statement
                continue
            case ast.Assign([ast.Name(variable)], ast.Constant(str(text))):
                names[variable] = text
        others.append(statement)
    return others, registrations


@functools.cache
def _module() -> ModuleType:
    module = ModuleType(_MODULE)
    inspect.modulesbyfile.setdefault(str(_path()), "")  # or the parser searches all modules for each frame
    _run(_source()[0], module)
    return module


def _run(statements: list[ast.stmt], module: ModuleType) -> None:
    """Execute statements under the file's name and lines, by which TVMScript's parser finds their text."""
    exec(compile(ast.Module(statements, []), _path(), "exec", dont_inherit=True), vars(module))


_FLOAT16_FROM, _INT8_FROM = 70, 72  # compute capabilities


def missing_tensor_cores(target: Mapping[str, Any], steps: Sequence[Mapping[str, Any]]) -> str | None:
    """Return why the target lacks the tensor cores that the steps use, or None if it lacks nothing."""
    asked = [name for name in map(_asked_for, steps) if re.search(r"^wmma|tensorcore|Tensorization", name)]
    if not asked:
        return None
    if "arch" not in target:
        return f"the schedule uses CUDA's tensor cores, which {target['kind']} does not have"
    needed = _INT8_FROM if any(re.search(r"_s8|Int8", name) for name in asked) else _FLOAT16_FROM
    if int(re.sub(r"\D", "", arch := target["arch"])) < needed:
        return f"the schedule uses tensor cores that {arch} does not have: they came with sm_{needed}"
    return None


def _asked_for(step: Mapping[str, Any]) -> str:
    arguments = step.get("args", {})
    return str(next((arguments[key] for key in ("tensor_intrin", "rule", "rules") if key in arguments), ""))
