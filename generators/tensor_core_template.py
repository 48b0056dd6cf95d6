"""A convolution as a product of 16 by 16 fragments, written with `blockize` and `tensorize`.

Rows are the positions along x, columns the filters, and the depth is the input's channels. Each block takes
one line of one image, and adds up over the window in its outer loops.
"""

import math
from collections.abc import Mapping
from typing import Any

from generators.builder import Builder
from repro.model.stages import main_stage
from repro.model.step import Step
from repro.model.workloads import Conv2d

SIDE, WARP = 16, 32
OPERANDS = ("data", "weight")
_SHORT = {"float16": "f16", "float32": "f32", "int8": "s8", "int32": "s32"}
_LOOPS = {"NHWC": ("n", "y", "x", "f", "ry", "rx", "rc"), "NCHW": ("n", "f", "y", "x", "rc", "ry", "rx")}
_SHAPE = "16x16x16"

Knobs = Mapping[str, Any]


def extents(op: Conv2d) -> dict[str, int]:
    """Of the convolution's loops, by name."""
    main = main_stage(op)
    return dict(zip(_LOOPS[op.layout], (*main.spatial, *main.reduction), strict=True))


def fits_in_place(op: Conv2d) -> bool:
    """Whether its tensors are made of whole fragments as they lie, with no gathering first."""
    whole = all(extents(op)[axis] % SIDE == 0 for axis in ("x", "f", "rc"))
    return whole and op.layout == "NHWC" and op.window == (1, 1) and op.stride[1] == 1


def steps(op: Conv2d, knobs: Knobs) -> tuple[Step, ...]:
    """The schedule that docs/tensor-cores.md describes, with its knobs."""
    return _Template(op, knobs).steps


class _Template(Builder):
    def __init__(self, op: Conv2d, knobs: Knobs) -> None:
        super().__init__()
        self._op, self._knobs = op, knobs
        self._scope: str = knobs["scope"]
        self._transposed = "_trans" * knobs["transpose_weight"]
        # The stages between each operand and the product, and between the product and the output.
        self._stages = {"data": 1, "weight": 0, "out": op.bias + op.relu}
        conv = self.block(main_stage(op).name, "conv")
        if knobs["gather"]:
            self._gather(conv)
        product, warps, outer, inner = self._tile(conv)
        self._write_back(product, warps)
        for index, operand in enumerate(OPERANDS):
            self._fetch(product, index, operand, outer)
        for index, operand in enumerate(OPERANDS):
            self._load(product, index, operand, inner)
        self._multiply(product, outer)
        self._pipeline(outer, inner)

    def _gather(self, conv: str) -> None:
        """Each tensor gets the axes of a fragment last, and zeros up to whole tiles."""
        weight = ("f", "rc") if self._transposed else ("rc", "f")
        sizes = extents(self._op)
        # reindex leaves out an axis of one element where an index adds it to a longer one.
        added_to = {"y": "ry", "ry": "y", "rx": "x"}
        window = (axis for axis, other in added_to.items() if not sizes[axis] == 1 < sizes[other])
        layouts = {
            "data": (["read", 0], ("n", *window, "x", "rc")),
            "weight": (["read", 1], ("ry", "rx", *weight)),
            "out": (["write", 0], ("n", "y", "x", "f")),
        }
        tile = {axis: SIDE * math.prod(self._knobs[f"tile_{axis}"]) for axis in ("x", "f", "rc")}
        for name, (buffer, axes) in layouts.items():
            self.add("reindex", block=conv, buffer=buffer)
            self._stages[name] += 1 + any(sizes[axis] % tile.get(axis, 1) for axis in axes)
            if (given := tuple(axis for axis in sizes if axis in axes)) != axes:
                index_map = f"lambda {', '.join(given)}: ({', '.join(axes)})"
                self.add("transform_layout", block=conv, buffer=buffer, index_map=index_map)
        if any(sizes[axis] % step for axis, step in tile.items()):
            self.add("pad_einsum", block=conv, padding=[tile.get(axis, 1) for axis in sizes])
        if self._op.layout != "NHWC":
            index_map = f"lambda {', '.join(sizes)}: ({', '.join(_LOOPS['NHWC'])})"
            self.add("transform_block_layout", block=conv, index_map=index_map)

    def _tile(self, conv: str) -> tuple[str, str, str, str]:
        """The block that multiplies two fragments, the loop over warps, and the two loops over the depth."""
        knobs, names = self._knobs, _LOOPS["NHWC"]
        loops = dict(zip(names, self.loops(conv, *names), strict=True))
        x, f = (
            self.split(loops[axis], [-1, *knobs[f"tile_{axis}"], SIDE], "block", "warp", "tile", "in")
            for axis in "xf"
        )
        rc = self.split(loops["rc"], [-1, *knobs["tile_rc"], SIDE], "out", "tile", "in")
        blocks, window = (loops["n"], loops["y"], x[0], f[0]), (loops["ry"], loops["rx"])
        self.reorder(*blocks, x[1], f[1], *window, *rc[:2], x[2], f[2], x[3], f[3], rc[2])
        (product,) = self.add("blockize", "product", target=x[3])
        self.bind(grid := self.fuse(blocks, "blocks"), "blockIdx.x")
        self.bind(warps := self.fuse([x[1], f[1]], "warps"), knobs["warps"])
        self.auto_unroll(grid, knobs["auto_unroll_max_step"], knobs["unroll_explicit"])
        return product, warps, self.fuse([*window, rc[0]], "depth"), rc[1]

    def _write_back(self, product: str, warps: str) -> None:
        """Through shared memory, unless the product's own output is the result."""
        scope = self._scope if self._stages["out"] or self._knobs["stage_output"] else "global"
        staged = self.cache_write(product, scope, "out_shared") if scope != "global" else None
        sums = self.cache_write(product, "wmma.accumulator", "sums")
        self.reverse_compute_at(sums, warps)
        if staged:
            self.reverse_compute_at(staged, warps)
            self._pad_rows(sums, "out")
            for _ in range(self._stages["out"]):
                self.add("reverse_compute_inline", block=self.add("get_consumers", "after", block=staged)[0])
            self._spread(staged, "out", {"threadIdx.x": WARP})
            if self._knobs["stage_bias"]:
                self.compute_at(bias := self.cache_read(staged, 1, scope, "bias_shared"), warps)
                self._spread(bias, "bias", {"threadIdx.x": WARP}, axes=1)
        self._by_fragments(sums, f"store_{_SHAPE}_{_SHORT[self._op.output_dtype]}_{scope}")

    def _fetch(self, product: str, index: int, operand: str, loop: str) -> None:
        shared = self.cache_read(product, index, self._scope, f"{operand}_shared")
        self.compute_at(shared, loop)
        for _ in range(self._stages[operand]):
            self.add("compute_inline", block=self.add("get_producers", "before", block=shared)[0])
        warps = self._knobs["tile_x"][0] * self._knobs["tile_f"][0]
        team = {self._knobs["warps"]: warps} if self._knobs["warps"].startswith("threadIdx") else {}
        self._spread(shared, operand, team | {"threadIdx.x": WARP})
        self._pad_rows(shared, operand)
        if self._knobs["pipeline"] == "double_buffer":
            self.add("annotate", block_or_loop=shared, ann_key="double_buffer_scope", ann_val=0)

    def _load(self, product: str, index: int, operand: str, loop: str) -> None:
        matrix = "ab"[index]
        fragments = self.cache_read(product, index, f"wmma.matrix_{matrix}", f"{operand}_fragments")
        self.compute_at(fragments, loop)
        form = matrix + self._transposed * index
        self._by_fragments(fragments, f"load_{_SHAPE}_{_SHORT[self._op.dtype]}_{form}_{self._scope}")

    def _multiply(self, product: str, outer: str) -> None:
        given, summed = _SHORT[self._op.dtype], _SHORT[self._op.output_dtype]
        (start,) = self.add("decompose_reduction", "start", block=product, loop=outer)
        self._tensorize(start, f"fill_{_SHAPE}_{summed}")
        self._tensorize(product, f"sync_{_SHAPE}_{given}{given}{summed}{self._transposed}")

    def _pipeline(self, outer: str, inner: str) -> None:
        """Either loop has three statements: one for each operand, and then their use."""
        if (how := self._knobs["pipeline"]) in ("fragments", "shared", "async"):
            loop = inner if how == "fragments" else outer
            notes = {"stage": [0, 0, 1], "order": [0, 1, 2]} | (
                {"async_stages": [0]} if how == "async" else {}
            )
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

    def _by_fragments(self, block: str, intrinsic: str) -> None:
        rows, columns = (self.split(loop, [-1, SIDE]) for loop in self.loops(block, "row", "column"))
        self.reorder(columns[0], rows[1])
        self._tensorize(rows[1], intrinsic)

    def _tensorize(self, target: str, intrinsic: str) -> None:
        self.add("tensorize", block_or_loop=target, tensor_intrin=f"wmma_{intrinsic.replace('.', '_')}")
