"""A convolution or a dense layer as a product of 16 by 16 fragments, with `blockize` and `tensorize`.

Rows are the positions along x (for a dense layer, the batch), columns the filters, and the depth is the
input's channels. Each block takes one line of one image, and adds up over the window in its outer loops.
"""

import math
from collections.abc import Iterable, Mapping

from generators.builder import Builder, Knobs
from repro.model.stages import main_stage
from repro.model.step import Step
from repro.model.workloads import Conv2d, Dense

SIDE, WARP = 16, 32
OPERANDS = ("data", "weight")
TILED = ("x", "f", "rc")
_SHORT = {"float16": "f16", "float32": "f32", "int8": "s8", "int32": "s32"}
_LOOPS = {"NHWC": ("n", "y", "x", "f", "ry", "rx", "rc"), "NCHW": ("n", "f", "y", "x", "rc", "ry", "rx")}
_SHAPE = "16x16x16"


def extents(op: Conv2d | Dense) -> dict[str, int]:
    """Return the extent of each loop of the main stage, by name."""
    main, names = main_stage(op), TILED if isinstance(op, Dense) else _LOOPS[op.layout]
    return dict(zip(names, (*main.spatial, *main.reduction), strict=True))


def fits_in_place(op: Conv2d) -> bool:
    """Whether the tensors are whole fragments in their own layout, so that none needs a gather."""
    whole = all(extents(op)[axis] % SIDE == 0 for axis in TILED)
    return whole and op.layout == "NHWC" and op.window == (1, 1) and op.stride[1] == 1


def steps(op: Conv2d | Dense, knobs: Knobs) -> tuple[Step, ...]:
    """Return the template's steps. docs/families.md describes the knobs."""
    return _Template(op, knobs).steps


class _Template(Builder):
    def __init__(self, op: Conv2d | Dense, knobs: Knobs) -> None:
        super().__init__()
        self._op, self._knobs, self._sizes = op, knobs, extents(op)
        self._scope: str = knobs["scope"]
        self._transposed = "_trans" * knobs["transpose_weight"]
        # The stages between each operand and the product, and between the product and the output.
        self._stages = {"data": int(isinstance(op, Conv2d)), "weight": 0, "out": op.bias + op.relu}
        main = self.block(main_stage(op).name, "main")
        if knobs["gather"]:
            self._gather(main)
        self._pad(main)
        product, warps, outer, inner = self._tile(main)
        written_back = self._write_back(product, warps)
        for index, operand in enumerate(OPERANDS):
            self._fetch(product, index, operand, outer)
        for index, operand in enumerate(OPERANDS):
            self._load(product, index, operand, inner)
        self._multiply(product, outer)
        match knobs["pipeline"]:  # a loop over the depth holds a statement for each operand, then their use
            case "shared" | "async":
                self._pipeline(outer, [0, 0, 1])
            case "fragments":
                self._pipeline(inner, [0, 0, 1])
            case "tiles":  # the fill and the sum of one tile run before the last one's write-back
                self._pipeline(warps, [0, 0, *[1] * written_back])

    def _gather(self, conv: str) -> None:
        """Reindex each tensor of a convolution into a copy that has a fragment's two axes last."""
        for name, axes in self._axes().items():
            buffer = ["read", OPERANDS.index(name)] if name in OPERANDS else ["write", 0]
            self.add("reindex", block=conv, buffer=buffer)
            self._stages[name] += 1
            if (given := [axis for axis in self._sizes if axis in axes]) != axes:
                self.add("transform_layout", block=conv, buffer=buffer, index_map=_permuting(given, axes))

    def _axes(self) -> dict[str, list[str]]:
        """Return each tensor's axes, in the order in which the product indexes it."""
        sizes, added_to = self._sizes, {"y": "ry", "ry": "y", "rx": "x"}
        # reindex leaves out an axis of one element where an index adds it to a longer one.
        window = (a for a, other in added_to.items() if a in sizes and not sizes[a] == 1 < sizes[other])
        weight = ("f", "rc") if self._transposed else ("rc", "f")
        return {
            "data": ["n", *window, "x", "rc"],
            "weight": ["ry", "rx", *weight],
            "out": ["n", "y", "x", "f"],
        }

    def _pad(self, main: str) -> None:
        """Pad the tensors with zeros up to whole tiles."""
        tile = {axis: SIDE * math.prod(self._knobs[f"tile_{axis}"]) for axis in TILED}
        if uneven := {axis for axis in TILED if self._sizes[axis] % tile[axis]}:
            self.add("pad_einsum", block=main, padding=[tile.get(axis, 1) for axis in self._sizes])
        for name, axes in self._axes().items():
            self._stages[name] += not uneven.isdisjoint(axes)

    def _tile(self, main: str) -> tuple[str, str, str, str]:
        """Tile the product. Return its fragment block, the warp loop, and the two depth loops."""
        knobs, names = self._knobs, [axis for axis in _LOOPS["NHWC"] if axis in self._sizes]
        if names != list(self._sizes):
            self.add("transform_block_layout", block=main, index_map=_permuting(self._sizes, names))
        loops = dict(zip(names, self.loops(main, *names), strict=True))
        x, f = (
            self.split(loops[axis], [-1, *knobs[f"tile_{axis}"], SIDE], "block", "warp", "tile", "in")
            for axis in "xf"
        )
        rc = self.split(loops["rc"], [-1, *knobs["tile_rc"], SIDE], "out", "tile", "in")
        lines, window = ([loops[a] for a in pair if a in loops] for pair in (("n", "y"), ("ry", "rx")))
        self.reorder(x[0], f[0], x[1], f[1], *window, *rc[:2], x[2], f[2], x[3], f[3], rc[2])
        (product,) = self.add("blockize", "product", target=x[3])
        self.bind(grid := self.fuse([*lines, x[0], f[0]], "blocks"), "blockIdx.x")
        warps = self.fuse([x[1], f[1]], "warps")
        if knobs["warps"]:
            self.bind(warps, knobs["warps"])
        self.auto_unroll(grid, knobs["auto_unroll_max_step"], knobs["unroll_explicit"])
        return product, warps, self.fuse([*window, rc[0]], "depth"), rc[1]

    def _write_back(self, product: str, warps: str) -> int:
        """Schedule the write-back, through shared memory if needed. Return its number of statements."""
        scope = self._scope if self._stages["out"] or self._knobs["stage_output"] else "global"
        staged = self.cache_write(product, scope, "out_shared") if scope != "global" else None
        sums = self.cache_write(product, "wmma.accumulator", "sums")
        self.reverse_compute_at(sums, warps)
        if staged:
            self.reverse_compute_at(staged, warps)
            for _ in range(self._stages["out"]):
                self.add("reverse_compute_inline", block=self.add("get_consumers", "after", block=staged)[0])
            self._spread(staged, "out", {"threadIdx.x": WARP})
            if self._knobs["stage_bias"]:
                self.compute_at(bias := self.cache_read(staged, 1, scope, "bias_shared"), warps)
                self._spread(bias, "bias", {"threadIdx.x": WARP}, axes=1)
        stored = self._fragment_of(sums)
        if staged and self._knobs["pad_out"]:  # tensorize drops the annotations of the block that it replaces
            (stored,) = self.add("blockize", "stored", target=stored)
            self._pad_rows(stored, "out")
        self._tensorize(stored, f"store_{_SHAPE}_{_SHORT[self._op.output_dtype]}_{scope}")
        return 1 + bool(staged) + bool(self._knobs["stage_bias"])

    def _fetch(self, product: str, index: int, operand: str, loop: str) -> None:
        shared = self.cache_read(product, index, self._scope, f"{operand}_shared")
        self.compute_at(shared, loop)
        for _ in range(self._stages[operand]):
            self.add("compute_inline", block=self.add("get_producers", "before", block=shared)[0])
        warps = self._knobs["tile_x"][0] * self._knobs["tile_f"][0]
        thread_extents = (
            {self._knobs["warps"]: warps} if str(self._knobs["warps"]).startswith("threadIdx") else {}
        )
        self._spread(shared, operand, thread_extents | {"threadIdx.x": WARP})
        self._pad_rows(shared, operand)
        if self._knobs["pipeline"] == "double_buffer":
            self.add("annotate", block_or_loop=shared, ann_key="double_buffer_scope", ann_val=0)

    def _load(self, product: str, index: int, operand: str, loop: str) -> None:
        matrix = "ab"[index]
        fragments = self.cache_read(product, index, f"wmma.matrix_{matrix}", f"{operand}_fragments")
        self.compute_at(fragments, loop)
        form = matrix + self._transposed * index
        self._tensorize(
            self._fragment_of(fragments), f"load_{_SHAPE}_{_SHORT[self._op.dtype]}_{form}_{self._scope}"
        )

    def _multiply(self, product: str, outer: str) -> None:
        given, summed = _SHORT[self._op.dtype], _SHORT[self._op.output_dtype]
        (start,) = self.add("decompose_reduction", "start", block=product, loop=outer)
        self._tensorize(start, f"fill_{_SHAPE}_{summed}")
        self._tensorize(product, f"sync_{_SHAPE}_{given}{given}{summed}{self._transposed}")

    def _pipeline(self, loop: str, stages: list[int]) -> None:
        notes = {"stage": stages, "order": list(range(len(stages)))}
        if self._knobs["pipeline"] == "async":
            notes["async_stages"] = [0]
        for key, value in notes.items():
            self.add("annotate", block_or_loop=loop, ann_key=f"software_pipeline_{key}", ann_val=value)

    def _spread(self, block: str, tensor: str, threads: Mapping[str, int], axes: int = 2) -> None:
        lanes = self._knobs.get(f"lanes_{tensor}", 1)
        factors = [-1, *threads.values(), *[lanes] * (lanes > 1)]
        _, *parts = self.split(self.fuse_innermost(block, axes), factors)
        for loop, axis in zip(parts, threads, strict=False):
            self.bind(loop, axis)
        if lanes > 1:
            self.add("vectorize", loop=parts[-1])

    def _pad_rows(self, block: str, tensor: str) -> None:
        if offset := self._knobs[f"pad_{tensor}"]:
            self.add("storage_align", block=block, buffer_index=0, axis=-2, factor=2 * SIDE, offset=offset)

    def _fragment_of(self, block: str) -> str:
        """Tile a copy, and return the loop that moves one fragment."""
        rows, columns = (self.split(loop, [-1, SIDE]) for loop in self.loops(block, "row", "column"))
        self.reorder(columns[0], rows[1])
        return rows[1]

    def _tensorize(self, target: str, intrinsic: str) -> None:
        self.add("tensorize", block_or_loop=target, tensor_intrin=f"wmma_{intrinsic.replace('.', '_')}")


def _permuting(given: Iterable[str], wanted: Iterable[str]) -> str:
    return f"lambda {', '.join(given)}: ({', '.join(wanted)})"
