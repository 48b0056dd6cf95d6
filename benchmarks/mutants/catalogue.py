"""Which mutants there are, and the cause that should be found for each."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mutant:
    """`kind` and `culprit` are a Cause's `kind` and `name`.

    The mutation is the function of the same name, with underscores, in the module of `damage/` for its kind.
    A *lookalike* has the `damage` of an open stored defect of its culprit, and is another bug all the same.
    """

    name: str
    kind: str
    culprit: str
    description: str
    damage: str | None = None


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

_WRONG = "wrong-elements"
_PRIMITIVE_LOOKALIKES = {
    "fuse-wraps-at-outer-extent": (
        "fuse",
        "the inner of two loops wraps at the outer's smaller extent",
        _WRONG,
    ),
    "split-rounds-to-nearest": ("split", "the inferred factor is rounded to the nearest, not up", _WRONG),
    "compute-at-swaps-extents": ("compute_at", "a region's last two extents change places", _WRONG),
    "moved-consumer-ends-early": ("reverse_compute_at", "a tile of several rows lacks its last", _WRONG),
    "cache-read-transposes": ("cache_read", "a local copy swaps two last axes of one extent", _WRONG),
    "write-back-reduces-again": ("cache_write", "a maximum is written back as its maximum with 0", _WRONG),
    "reverse-inline-drops-operation": (
        "reverse_compute_inline",
        "the consumer's last operation is lost",
        _WRONG,
    ),
    "rfactor-skips-last-partial": ("rfactor", "the last partial result is not combined", _WRONG),
    "init-skips-outer-loop": ("decompose_reduction", "the init's outer serial loop has one turn", _WRONG),
    "layout-permutes-only-writes": ("transform_layout", "readers get the last two axes swapped", _WRONG),
    "reindex-drops-last-term": ("reindex", "an index that is a sum loses its last term", _WRONG),
    "compute-at-wants-constant-bounds": (
        "compute_at",
        "a second check of a region's bounds takes a variable extent for none",
        "check failed: intset.HasLowerBound() && intset.HasUpperBound()",
    ),
}
_PASS_LOOKALIKES = {
    "vthread-subtracts": ("s_tir.InjectVirtualThread", "every float addition becomes a subtraction", _WRONG),
    "simplify-tightens-bound": ("s_tir.StmtSimplify", "c <= x becomes c < x, for c from 2 up", _WRONG),
    "compact-swaps-extents": ("s_tir.CompactBufferAllocation", "a wide shared tile is made tall", _WRONG),
    "storage-rounds-size-down": ("tirx.StorageRewrite", "a shared array's odd size loses one", _WRONG),
    "thread-partial-restarts": ("s_tir.LowerCrossThreadReduction", "a thread keeps its last term", _WRONG),
    "partition-drops-guards": ("s_tir.LoopPartition", "under a hint, every guard is taken as true", _WRONG),
    "sync-ignores-vector-writes": ("s_tir.ThreadSync", "no barrier follows a vector's write", "shared-race"),
    "allreduce-reads-too-early": (
        "s_tir.LowerThreadAllreduce",
        "no barrier follows the first write to its shared scratch memory",
        "shared-race",
    ),
    "storage-forgets-a-scalar": (
        "tirx.StorageRewrite",
        "a shared array of one element is not allocated",
        "undefined-variable",
    ),
    "broadcast-lacks-a-lane": (
        "tirx.VectorizeLoop",
        "a scalar is broadcast to one lane, where the loop has two",
        "check failed: lanes > N",
    ),
    "flatten-divides-by-offset": (
        "tirx.FlattenBuffer",
        "an odd stride makes it divide by the buffer's offset",
        "check failed: pb->value != N",
    ),
}
_CODE_GENERATOR_LOOKALIKES = {
    "pair-stored-at-last-lane": ("a vector of two is stored at its last lane's address", "misaligned-write"),
}

MUTANTS: dict[str, Mutant] = {
    **{name: Mutant(name, "primitive", *rest) for name, rest in _PRIMITIVES.items()},
    **{name: Mutant(name, "pass", *rest) for name, rest in _PASSES.items()},
    **{name: Mutant(name, "codegen", "codegen", text) for name, text in _CODE_GENERATOR.items()},
    **{name: Mutant(name, "workload", "workload", text) for name, text in _OPERATORS.items()},
    **{name: Mutant(name, "primitive", *rest) for name, rest in _PRIMITIVE_LOOKALIKES.items()},
    **{name: Mutant(name, "pass", *rest) for name, rest in _PASS_LOOKALIKES.items()},
    **{name: Mutant(name, "codegen", "codegen", *rest) for name, rest in _CODE_GENERATOR_LOOKALIKES.items()},
}
