"""Which mutants there are, and the cause that should be found for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mutant:
    """`kind` and `culprit` are a Cause's `kind` and `name`.

    The mutation is the function of the same name, with underscores, in the module of `damage/` for its kind.
    """

    name: str
    kind: str
    culprit: str
    description: str


_PRIMITIVES = {
    "split-guard-off-by-one": ("split", "the guard of an uneven split into three or more loops uses <="),
    "compute-at-short-region": ("compute_at", "a region's odd innermost extent from 5 up is one too short"),
    "write-back-loses-predicate": ("reverse_compute_at", "the moved block gets no predicate"),
    "inline-drops-last-bound": ("compute_inline", "an inlined condition loses its last term"),
    "init-is-always-zero": ("decompose_reduction", "the init block stores 0, not the reduction's identity"),
    "einsum-pads-with-one": ("pad_einsum", "the padding is 1, not 0"),
    "align-refuses-zero-offset": ("storage_align", "an internal check wants offset > 0, not >= 0"),
}
_PASSES = {
    "no-thread-sync": ("s_tir.ThreadSync", 'ThreadSync("shared") is taken out of the pipeline'),
    "no-loop-carried-barrier": ("s_tir.ThreadSync", "the barrier between two turns of a loop is left out"),
    "allreduce-skips-last-step": ("s_tir.LowerThreadAllreduce", "warp shuffles stop at 2 lanes, not 1"),
    "init-ignores-last-axis": ("s_tir.LowerInitBlock", "the last of three reduction axes is not tested"),
    "compact-rounds-down": ("s_tir.CompactBufferAllocation", "a local buffer's odd last extent loses one"),
    "pipeline-lacks-a-version": ("s_tir.InjectSoftwarePipeline", "stages share one buffer version too few"),
    "strided-load-is-contiguous": ("tirx.VectorizeLoop", "a strided vector load is taken for contiguous"),
    "three-vthreads-crash": ("s_tir.InjectVirtualThread", "it segfaults on three nested virtual threads"),
    "unroll-drops-remainder": ("tirx.UnrollLoop", "an unrolled loop of odd length loses its last turn"),
    "division-forgets-carry": ("s_tir.RenormalizeSplitPattern", "(x*a + y) // b becomes x*a // b + y // b"),
    "cse-hoists-too-far": ("tirx.CommonSubexprElim", "a remainder is bound outside the loop that it uses"),
}
_CODE_GENERATOR = {
    "shared-loses-alignment": "shared arrays are declared with no alignment",
    "three-lanes-built-as-four": "a vector of three lanes is built by the constructor of four",
    "upper-lanes-swapped": "lane-by-lane arithmetic stores lanes z and w in each other's place",
    "constants-lose-digits": "float constants are printed with three significant digits",
    "int8-is-unsigned": "int8 is printed as an unsigned char",
}
_OPERATORS = {"average-counts-padding": "topi.nn.pool2d ignores count_include_pad=False"}

MUTANTS: dict[str, Mutant] = {
    **{name: Mutant(name, "primitive", *rest) for name, rest in _PRIMITIVES.items()},
    **{name: Mutant(name, "pass", *rest) for name, rest in _PASSES.items()},
    **{name: Mutant(name, "codegen", "codegen", text) for name, text in _CODE_GENERATOR.items()},
    **{name: Mutant(name, "workload", "workload", text) for name, text in _OPERATORS.items()},
}
