"""For each soundness rule, a schedule that breaks it if `wrong`, and is otherwise its nearest sound twin."""

from generators.builder import Builder
from repro.model.workloads import Conv2d

CONV = Conv2d(1, 4, 4, (4, 4), (3, 3), padding=(1, 1, 1, 1))


class Conv(Builder):
    """Blocks take the filters, and threads the rows."""

    def __init__(self, inline=True, bind=True):
        super().__init__()
        self.conv, self.pad = self.block("conv2d_nchw"), self.block("pad_temp")
        self.f, self.y, self.x, self.rc, self.ry, _ = self.loops(self.conv, "f", "y", "x", "rc", "ry", "rx")
        if inline:
            self.add("compute_inline", block=self.pad)
        if bind:
            self.bind(self.f, "blockIdx.x")
            self.bind(self.y, "threadIdx.x")

    def scope(self, block, scope):
        self.add("set_scope", block=block, buffer_index=0, storage_scope=scope)

    def spread(self, block, threads=4, axis="threadIdx.x"):
        self.bind(self.split(self.fuse_innermost(block, 4), [None, threads])[1], axis)

    def cached(self, scope, loop):
        tile = self.cache_read(self.conv, 0, scope, "tile")
        self.compute_at(tile, loop)
        return tile

    def annotate(self, target, key, value):
        self.add("annotate", block_or_loop=target, ann_key=key, ann_val=value)

    def pipeline(self, stages, order, loop=None):
        self.annotate(loop or self.rc, "software_pipeline_stage", stages)
        self.annotate(loop or self.rc, "software_pipeline_order", order)


def shared_fed_from_local(wrong):
    s = Conv()
    s.cached("local" if wrong else "shared", s.y)
    s.spread(s.cached("shared", s.rc))
    return s


def cooperative_over_a_region_of_one_thread(wrong):
    s = Conv(inline=False)
    if not wrong:
        s.scope(s.pad, "shared")
    s.compute_at(s.pad, s.y)
    s.scope(s.pad, "shared")
    s.spread(s.pad)
    return s


def cooperative_local_stage(wrong):
    s = Conv()
    s.spread(s.cached("local" if wrong else "shared", s.f))
    return s


def write_back_above_the_threads(wrong):
    s = Conv()
    s.reverse_compute_at(s.cache_write(s.conv, "local", "store"), s.f if wrong else s.y)
    return s


def axis_bound_twice(wrong):
    s = Conv()
    s.bind(s.x, "threadIdx.x" if wrong else "threadIdx.y")
    return s


def two_extents(wrong):
    s = Conv()
    s.spread(s.cached("shared", s.rc), 8 if wrong else 4)
    return s


def shared_across_kernels(wrong):
    s = Conv(inline=False)
    s.spread(s.pad)
    s.bind(s.add("get_loops", "outer", "*_", block=s.pad)[0], "blockIdx.x")
    s.scope(s.pad, "shared" if wrong else "global")
    return s


def shared_across_blocks(wrong):
    s = Conv(bind=False)
    s.bind(s.f, "threadIdx.x")
    s.bind(s.y, "blockIdx.x")
    s.spread(s.cached("shared", s.f), axis="blockIdx.x" if wrong else "threadIdx.x")
    return s


def global_between_threads(wrong):
    s = Conv(inline=False)
    s.scope(s.pad, "global" if wrong else "shared")
    s.compute_at(s.pad, s.f)
    s.spread(s.pad)
    return s


def every_thread_accumulates(wrong):
    s = Conv(bind=False)
    s.bind(s.f, "blockIdx.x")
    s.spread(s.cached("shared", s.f))
    if not wrong:
        s.bind(s.y, "threadIdx.x")
    return s


def accumulator_outlives_launch(wrong):
    s = Conv(bind=False)
    store = s.cache_write(s.conv, "local", "store")
    if wrong:
        s.reorder(s.rc, s.f, s.y, s.x)
    s.bind(s.f, "blockIdx.x")
    s.reverse_compute_at(store, s.x)
    return s


def reduction_fused_with_columns(wrong):
    s = Conv()
    s.bind(s.fuse([s.x, s.rc] if wrong else [s.rc, s.ry], "both"), "threadIdx.y")
    return s


def decomposed_across_threads(wrong):
    s = Conv()
    if wrong:
        s.bind(s.rc, "threadIdx.y")
    s.add("decompose_reduction", "init", block=s.conv, loop=s.rc)
    return s


def threads_in_a_vector(wrong):
    s = Conv(bind=False)
    s.bind(s.f, "blockIdx.x")
    s.add("vectorize", loop=s.y if wrong else s.x)
    s.bind(s.x if wrong else s.y, "threadIdx.x")
    return s


def vector_in_a_vector(wrong):
    s = Conv(bind=False)
    s.bind(s.f, "blockIdx.x")
    s.add("vectorize", loop=s.x)
    s.add("vectorize" if wrong else "unroll", loop=s.y)
    return s


def shared_between_virtual_threads(wrong):
    s = Conv()
    s.bind(s.x, "vthread.x")
    s.spread(s.cached("shared", s.y), axis="vthread.x" if wrong else "threadIdx.x")
    return s


def barrier_in_an_uneven_loop(wrong):
    s = Conv(bind=False)
    store = s.cache_write(s.conv, "local", "store")
    threads, _ = s.split(s.fuse_innermost(store, 4), [None, 3 if wrong else 4])
    s.bind(threads, "threadIdx.x")
    s.compute_at(s.conv, threads)
    s.cached("shared", s.loops(s.conv, "k")[0])
    return s


def write_back_of_a_ragged_tile(wrong):
    s = Conv(bind=False)
    blocks, _ = s.split(s.fuse([s.f, s.y, s.x], "all"), [None, 3 if wrong else 2])
    s.bind(blocks, "blockIdx.x")
    s.reverse_compute_at(s.cache_write(s.conv, "local", "store"), blocks)
    return s


def partial_sums_read(wrong):
    s = Conv()
    s.reverse_compute_at(s.cache_write(s.conv, "local", "store"), s.rc if wrong else s.x)
    return s


def rolling_along_blocks(wrong):
    s = Conv(inline=False, bind=False)
    s.bind(s.f, "threadIdx.x")
    s.scope(s.pad, "local")
    s.compute_at(s.pad, s.y)
    if wrong:
        s.bind(s.y, "blockIdx.x")
    s.add("rolling_buffer", block=s.pad, write_buffer_index=0)
    return s


def rolling_in_shared_memory(wrong):
    s = Conv(inline=False, bind=False)
    s.bind(s.f, "blockIdx.x")
    s.scope(s.pad, "shared" if wrong else "local")
    s.compute_at(s.pad, s.y)
    s.add("rolling_buffer", block=s.pad, write_buffer_index=0)
    return s


def pipeline_without_an_order(wrong):
    s = Conv()
    s.cached("shared", s.rc)
    s.annotate(s.rc, "software_pipeline_stage", [0, 1])
    if not wrong:
        s.annotate(s.rc, "software_pipeline_order", [0, 1])
    return s


def pipeline_on_an_unrolled_loop(wrong):
    s = Conv()
    s.cached("shared", s.rc)
    s.add("unroll", loop=s.rc if wrong else s.ry)
    s.pipeline([0, 1], [0, 1])
    return s


def pipeline_through_global_memory(wrong):
    s = Conv(inline=False)
    s.scope(s.pad, "global" if wrong else "local")
    s.compute_at(s.pad, s.rc)
    s.pipeline([0, 1], [0, 1])
    return s


def pipeline_around_a_cross_thread_reduction(wrong):
    s = Conv()
    s.cached("shared", s.x)
    if wrong:
        s.bind(s.rc, "threadIdx.y")
    s.pipeline([0, 1], [0, 1], s.x)
    return s


def pipelined(stages, order, asynchronous=None, scope="shared"):
    def schedule(wrong):
        s = Conv()
        s.cached(scope, s.rc)
        s.pipeline(*((stages, order) if wrong else ([0, 1], [0, 1])))
        if wrong and asynchronous:
            s.annotate(s.rc, "software_pipeline_async_stages", asynchronous)
        return s

    return schedule


def double_buffer_of_nothing(wrong):
    s = Conv()
    s.annotate(s.cached("shared", s.rc), "double_buffer_scope", int(wrong))
    return s


def argument_relaid(wrong):
    s = Conv()
    s.cached("local", s.rc)
    text = "lambda a, b, c, d: (a, b, d, c)"
    s.add("transform_layout", block=s.conv, buffer=["read", int(wrong)], index_map=text)
    return s


def unguarded_split(wrong):
    s = Conv()
    s.add("split", "*_", loop=s.x, factors=[None, 3 if wrong else 2], disable_predication=True)
    return s


def layout_assumed_injective(wrong):
    s = Conv()
    tile = s.cached("local", s.f)
    text = f"lambda a, b, c, d: (a, b, c * {2 if wrong else 4} + d)"
    s.add(
        "transform_layout", block=tile, buffer=["write", 0], index_map=text, assume_injective_transform=True
    )
    return s


def unknown_annotation(wrong):
    s = Conv()
    s.annotate(s.f, "pragma_debug_skip_region" if wrong else "pragma_unroll_explicit", 1)
    return s


def special_scope(wrong):
    s = Conv()
    s.cached("warp" if wrong else "local", s.rc)
    return s


def declared_region(wrong):
    s = Conv(inline=False, bind=False)
    s.bind(s.loops(s.pad, "c", "h", "w")[0], "blockIdx.x")
    s.bind(s.f, "blockIdx.x")
    ranges = f"lambda n, c, h, w: (n, c, h, (w + {int(wrong)}, w + 2))"
    s.add("annotate_buffer_access", block=s.pad, buffer_index=0, buf_type="write", gen_new_ranges=ranges)
    return s


def hidden_read(wrong):
    s = Conv()
    if wrong:
        s.add("unsafe_hide_buffer_access", block=s.conv, buf_type="read", buf_index_array=[0])
    return s


def cache_of_another_dtype(wrong):
    s = Conv()
    tile = s.cached("local", s.rc)
    s.add("unsafe_set_dtype", block=tile, buffer_index=0, dtype="float16" if wrong else "float64")
    return s


RULES = [
    (shared_fed_from_local, "a local buffer belongs to one thread"),
    (cooperative_over_a_region_of_one_thread, "a stage may be spread over threadIdx.x only once"),
    (cooperative_local_stage, "a local buffer belongs to one thread"),
    (write_back_above_the_threads, "a local buffer belongs to one thread"),
    (axis_bound_twice, "a stage may be spread over threadIdx.x only once"),
    (two_extents, "a kernel has one extent for threadIdx.x"),
    (shared_across_kernels, "a shared or local buffer lives as long as one kernel"),
    (shared_across_blocks, "a shared buffer belongs to one block"),
    (global_between_threads, "nothing orders global memory within a kernel"),
    (every_thread_accumulates, "only one thread may update an element of a global buffer"),
    (accumulator_outlives_launch, "a shared or local buffer lives as long as one kernel"),
    (reduction_fused_with_columns, "a loop bound to threadIdx.y is either reduced or spatial"),
    (decomposed_across_threads, "a reduction across threads must keep its initial value"),
    (threads_in_a_vector, "a vectorised loop cannot hold threads"),
    (vector_in_a_vector, "vectorised loops cannot nest"),
    (shared_between_virtual_threads, "undecided: TVM copies a shared buffer for each virtual thread"),
    (barrier_in_an_uneven_loop, "all threads of a block must reach a shared stage together"),
    (write_back_of_a_ragged_tile, "undecided: reverse_compute_at needs each iteration to produce a box"),
    (partial_sums_read, "undecided: a sum should be read only when it is complete"),
    (rolling_along_blocks, "a rolling buffer reuses what the last iteration left"),
    (rolling_in_shared_memory, "undecided: only a local rolling buffer is surely safe"),
    (pipeline_without_an_order, "a software pipeline needs integer stages and an order"),
    (pipeline_on_an_unrolled_loop, "a software pipeline needs a serial loop"),
    (pipeline_through_global_memory, "undecided: a software pipeline keeps copies only of buffers within"),
    (pipeline_around_a_cross_thread_reduction, "undecided: a software pipeline counts statements"),
    (pipelined([0, 1, 1], [0, 1, 2]), "a software pipeline needs two or more statements"),
    (pipelined([0, 1], [1, 1]), "a software pipeline needs two or more statements"),
    (pipelined([1, 0], [0, 1]), "a software pipeline must keep each stage after what it depends on"),
    (pipelined([0, 1], [0, 1], [2]), "a software pipeline's asynchronous stages must be among its stages"),
    (pipelined([0, 1], [0, 1], [0], "local"), "only a copy to shared memory can be asynchronous"),
    (double_buffer_of_nothing, "double_buffer_scope is the index of a buffer that the stage writes"),
    (argument_relaid, "the caller decides the layout of an argument"),
    (unguarded_split, "disable_predication promises an exact split"),
    (layout_assumed_injective, "assume_injective_transform promises each element a place of its own"),
    (declared_region, "a stage must declare all that it reads and writes"),
    (hidden_read, "undecided: a stage must declare all that it reads and writes"),
    (cache_of_another_dtype, "a buffer's new dtype must hold its values"),
    (unknown_annotation, "undecided: an annotation may promise something false"),
    (special_scope, "undecided: a special memory scope needs its tensor intrinsics"),
]
