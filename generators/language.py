"""The `language` family: the kernels that TVM ships for language models, at the shapes of published ones."""

import random
from typing import Any

from hypothesis import strategies as st

from generators.choices import sometimes, weighted
from repro.model.case import Case, Draw
from repro.model.workloads.base import Float
from repro.model.workloads.shipped import PARAMETERS, WITHOUT_CACHE, Scaling, Shipped, ShippedKernel

# Attention has most of the code. TVM 0.27 cannot define `rope_by_offset` at any size.
_WEIGHTS: dict[ShippedKernel, int] = {"paged_decode": 8, "rope": 5, "paged_prefill": 4, "ragged_prefill": 4}
_KERNELS: st.SearchStrategy[ShippedKernel] = weighted(
    dict.fromkeys(PARAMETERS, 2) | _WEIGHTS | {"rope_by_offset": 1}
)
_DTYPES: st.SearchStrategy[Float] = weighted({"float16": 3, "float32": 2, "bfloat16": 1})
_WIDTHS = weighted(
    {64: 6, 128: 6, 80: 2, 96: 2, 256: 2} | dict.fromkeys((16, 32, 40, 48, 72, 100, 112, 160, 192, 512), 1)
)
_VOCABULARIES = st.sampled_from([1, 2, 100, 511, 512, 513, 1500])  # a block takes 512 at a time
# Falcon-7B has 71 query heads for its one of keys, and StarCoder 48.
_GROUPS = weighted({1: 4, 2: 2, 4: 2} | dict.fromkeys((3, 5, 6, 7, 8, 12, 16, 48, 71), 1))
_OPTIONS: dict[str, st.SearchStrategy[Any]] = {
    "rest": weighted({0: 2, 16: 1, 32: 1, 64: 2}),
    "page_size": weighted({16: 5, 1: 1, 5: 1, 8: 1, 32: 1}),
    "causal": st.booleans(),
    "sliding": sometimes(25),
    "rotary": sometimes(25),
    "spare_nodes": weighted({0: 1, 64: 5}),  # TVM 0.27 reads past a table with none, which hides the rest
}
# Attention takes its frequencies from the same functions as `rope`, so only that draws a scaling.
_SCALINGS: st.SearchStrategy[Scaling] = weighted(
    {None: 4, "llama3": 2, "gptj": 2, "llama4": 2, "yarn": 1, "longrope": 1}
)
_TILED = ("prefill", "attention")
_ROWS = 96  # queries times heads in one sequence, or three tiles. More only costs time


@st.composite
def cases(draw: st.DrawFn, batch: random.Random) -> Draw:
    kernel = draw(_KERNELS)
    taken = PARAMETERS[kernel]
    options = {name: draw(choices) for name, choices in _OPTIONS.items() if name in taken}
    if options.get("sliding") and "causal" in options:
        options["causal"] = False
    group = draw(_GROUPS) if "group" in taken else 1
    new = st.integers(1, 1 if kernel == "paged_decode" else min(40, max(2, _ROWS // group)))
    cached = st.integers(0, 0 if kernel in WITHOUT_CACHE else 70)
    width, dtype = draw(_VOCABULARIES if kernel == "multinomial" else _WIDTHS), draw(_DTYPES)
    # All tiled kernels take their tiles from one function, so one of them stands for its widest case.
    if (width, dtype) == (512, "float32") and kernel.endswith(_TILED) and kernel != "latent_prefill":
        dtype = "float16"
    workload = Shipped(
        kernel,
        width,
        tuple(draw(st.lists(st.tuples(new, cached), min_size=1, max_size=3))),
        dtype,
        kv_heads=draw(st.integers(1, 3 if group < 8 else 1)) if "kv_heads" in taken else 1,
        group=group,
        scaling=draw(_SCALINGS) if kernel == "rope" else None,
        **options,
    )
    return Draw(Case(workload, workload.steps, scheduled_by_tvm=True), {"kernel": kernel, "dtype": dtype})
