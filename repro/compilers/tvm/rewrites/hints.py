"""Rewrites that take away a hint, so that the pass which acts on it leaves this one function alone."""

from tvm import s_tir, tirx

from repro.compilers.tvm.ir.nodes import Node
from repro.compilers.tvm.rewrites.nodes import changed, edited


def without_annotations(func: Node, *parts: str) -> Node:
    """Drop each annotation of a loop or a block whose key holds one of these parts."""

    def strip(node: Node) -> Node:
        kept = {key: value for key, value in node.annotations.items() if not any(p in key for p in parts)}
        return None if len(kept) == len(node.annotations) else changed(node, annotations=kept)

    return edited(func, (tirx.For, s_tir.SBlock), strip)


def made_serial(func: Node, is_chosen: Node) -> Node:
    """Make serial each loop for which `is_chosen` is true."""

    def plain(loop: Node) -> Node:
        return changed(loop, kind=tirx.ForKind.SERIAL, thread_binding=None) if is_chosen(loop) else None

    return edited(func, tirx.For, plain)


def without_async_copies(func: Node) -> Node:
    """Keep the software pipeline, with ordinary copies."""
    return without_annotations(func, "async")


def without_pipelining(func: Node) -> Node:
    """Leave the function out of InjectSoftwarePipeline and InjectDoubleBuffer."""
    return without_annotations(func, "software_pipeline", "double_buffer")


def without_vectors(func: Node) -> Node:
    """Leave the function out of VectorizeLoop."""
    return made_serial(func, lambda loop: loop.kind == tirx.ForKind.VECTORIZED)


def without_unrolling(func: Node) -> Node:
    """Leave the function out of UnrollLoop. NVIDIA's compiler may still unroll."""
    func = made_serial(func, lambda loop: loop.kind == tirx.ForKind.UNROLLED)
    return without_annotations(func, "unroll")


def without_row_padding(func: Node) -> Node:
    """Undo `storage_align`."""
    return without_annotations(func, "buffer_dim_align")


def without_partitioning(func: Node) -> Node:
    """Leave the function out of LoopPartition."""
    return without_annotations(func, "loop_partition")


def without_auto_copies(func: Node) -> Node:
    """Leave the function out of LowerAutoCopy."""
    return without_annotations(func, "auto_copy")


def without_virtual_threads(func: Node) -> Node:
    """Leave the function out of InjectVirtualThread."""
    return made_serial(func, lambda loop: "vthread" in getattr(loop.thread_binding, "thread_tag", ""))


def without_hints(func: Node) -> Node:
    """Drop every hint: pipelining, padding, partitioning, auto copies, vectors, unrolling, vthreads."""
    func = without_row_padding(without_pipelining(without_async_copies(func)))
    func = without_auto_copies(without_partitioning(func))
    return without_virtual_threads(without_unrolling(without_vectors(func)))
