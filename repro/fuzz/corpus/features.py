"""The features that a case exercises. TVM's library gives no coverage, so they are read from its IR."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from repro.compilers.tvm.messages.lowering import Stage
from repro.model.case import Case
from repro.model.features import feature
from repro.model.kernel import Kernel
from repro.model.step import transformations

Feature = tuple[str, str]  # a kind, and which one of it
# The corpus has every one of these that it meets. Of the other kinds it has as many as fit.
BASIC_KINDS = ("primitive", "pass", "dtype", "scope", "launch", "operator")
# Constructs, but no names or numbers, which differ in every case.
_TIR = re.compile(
    r"\b(?:Ts?\.[\w.]+|for|if|else|and|or|not|with|(?:float|u?int)\d+x\d+)\b|//|%|<=?|==| - |\d:\w"
)
_CUDA = re.compile(
    r"\b(?:__\w+|make_\w+|(?:float|half|u?int|u?char|u?short|u?longlong)\d+|half|m(?:in|ax)|asm|volatile)\b"
    r"|\.[xyzw]\b|>>|<<|[?%&|]| / "
)
_SCOPE = re.compile(r'scope="([\w.]+)"')


def features_of(case: Case, kernel: Kernel, stages: Sequence[Stage]) -> frozenset[Feature]:
    return frozenset([*_of_case(case), *_of_kernel(kernel), *_of_stages(stages)])


def _of_case(case: Case) -> Iterator[Feature]:
    assert case.workload is not None
    workload = case.workload.plain()
    yield "operator", workload["operator"]
    plain = {name: value for name, value in workload.items() if name not in ("operator", "source")}
    for name, value in plain.items():
        yield "workload", f"{workload['operator']} {name}={_coarse(value)}"
        if isinstance(value, str):  # a kind of pooling or a layout, with each other setting
            yield from (("workload", f"{value} {other}={_coarse(it)}") for other, it in plain.items())
    for step in transformations(case.steps):
        yield "primitive", feature(step)
        yield "primitive on", f"{feature(step)} {workload['operator']} {workload.get('dtype')}"
        for name, value in step.args.items():
            if isinstance(value, int):
                yield "argument", f"{step.op} {name}={_coarse(value)}"
    yield from (("option", option) for option in case.target.pass_options)


def _of_kernel(kernel: Kernel) -> Iterator[Feature]:
    yield "launch", f"{min(len(kernel.launches), 3)} kernels"
    for launch in kernel.launches:
        for name, extents in (("grid", launch.grid), ("block", launch.block)):
            yield "launch", f"{name} {''.join(axis for axis, n in zip('xyz', extents, strict=True) if n > 1)}"
        threads = launch.block[0] * launch.block[1] * launch.block[2]
        yield "launch", f"{'several warps' if threads > 32 else 'one warp'}, whole: {threads % 32 == 0}"
        yield "launch", f"dynamic shared memory: {launch.dynamic_shared_bytes > 0}"
    for buffer in kernel.buffers:
        yield "dtype", f"{buffer.dtype} {buffer.role}"
    body = kernel.source.partition("__global__")[2]
    yield from (("cuda", f"{token} {kernel.buffers[0].dtype}") for token in set(_CUDA.findall(body)))


def _of_stages(stages: Sequence[Stage]) -> Iterator[Feature]:
    before: Counter[str] = Counter()
    for stage in stages:
        if stage.text is None or stage.kind == "codegen":
            continue
        after = Counter(re.sub(r"\d:\w", "ramp", token) for token in _TIR.findall(stage.text))
        if stage.kind in ("pass", "rule"):
            yield "pass", stage.name
        yield from (("scope", scope) for scope in _SCOPE.findall(stage.text))
        yield from (("change", f"{stage.name} adds {token}") for token in after - before)
        yield from (("change", f"{stage.name} removes {token}") for token in before - after)
        before = after


def _coarse(value: object) -> str:
    if isinstance(value, list | tuple):
        return "uneven" if len(set(value)) > 1 else _coarse(value[0]) if value else ""
    if type(value) is int and value > 2:
        return "odd" if value % 2 else "even"
    return str(value)
