"""A tuning script as users write them, for an old TVM's interpreter. It would tune if it were let."""

import tvm
from tvm import auto_scheduler, autotvm, te, topi

TARGET = tvm.target.Target("cuda -arch=sm_80")


@auto_scheduler.register_workload
def conv2d_relu(batch, size, filters, channels, window, stride, padding):
    data = te.placeholder((batch, channels, size, size), name="data")
    weight = te.placeholder((filters, channels, window, window), name="weight")
    return [data, weight, topi.nn.relu(topi.nn.conv2d_nchw(data, weight, stride, padding, 1))]


@auto_scheduler.register_workload
def product(rows, columns, depth):
    a, b = te.placeholder((rows, depth), name="a"), te.placeholder((depth, columns), name="b")
    k = te.reduce_axis((0, depth), name="k")
    return [a, b, te.compute((rows, columns), lambda i, j: te.sum(a[i, k] * b[k, j], axis=k), name="c")]


@autotvm.template("staged_product")
def staged_product(rows, columns, depth):
    """Both inputs pass through shared memory, and `b` is fetched in vectors."""
    a, b, c = product(rows, columns, depth)
    config, schedule = autotvm.get_config(), te.create_schedule(c.op)
    config.define_split("tile_i", rows, num_outputs=2)
    config.define_split("tile_j", columns, num_outputs=2)
    config.define_split("tile_k", depth, num_outputs=2)
    config.define_knob("lanes", [1, 2, 4])
    config.define_knob("unroll", [0, 64, 512])
    tiles = [schedule.cache_read(tensor, "shared", [c]) for tensor in (a, b)]
    i_block, i = config["tile_i"].apply(schedule, c, c.op.axis[0])
    j_block, j = config["tile_j"].apply(schedule, c, c.op.axis[1])
    k_outer, k = config["tile_k"].apply(schedule, c, c.op.reduce_axis[0])
    schedule[c].reorder(i_block, j_block, j, k_outer, i, k)
    thread = te.thread_axis("threadIdx.x")
    for loop, axis in (
        (i_block, te.thread_axis("blockIdx.y")),
        (j_block, te.thread_axis("blockIdx.x")),
        (j, thread),
    ):
        schedule[c].bind(loop, axis)
    schedule[c].pragma(i_block, "auto_unroll_max_step", config["unroll"].val)
    for tile, lanes in ((tiles[0], 1), (tiles[1], config["lanes"].val)):
        stage = schedule[tile]
        stage.compute_at(schedule[c], k_outer)
        rest, lane = stage.split(stage.fuse(*stage.op.axis), lanes)
        stage.vectorize(lane)
        stage.bind(stage.split(rest, config["tile_j"].size[1])[1], thread)
    return schedule, [a, b, c]


@autotvm.template("elementwise")
def elementwise(function, dtype):
    a = te.placeholder((32,), dtype, "a")
    apply = {
        "tanh": te.tanh,
        "power": lambda x: te.power(x, x),
        "double": lambda x: x + x,
        "round": lambda x: te.round(x * 0.5),
    }[function]
    b = te.compute((32,), lambda i: apply(a[i]), name="b")
    schedule = te.create_schedule(b.op)
    schedule[b].bind(b.op.axis[0], te.thread_axis("threadIdx.x"))
    autotvm.get_config().add_flop(32)
    return schedule, [a, b]


if __name__ == "__main__":
    task = auto_scheduler.SearchTask(func=product, args=(12, 16, 9), target=TARGET)
    task.tune(auto_scheduler.TuningOptions(num_measure_trials=1000))
    raise SystemExit("the script was let tune")
