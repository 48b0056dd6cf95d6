"""A schedule script: `repro run examples/padded_tile.py`.

Padding shared rows to avoid bank conflicts and fetching them by vectors are each fine. Together, TVM 0.27
stores a float4 at an address that is no multiple of 16.
"""

from tvm import s_tir, te, topi

image = te.placeholder((1, 2, 8, 8), name="image")
pooled = topi.nn.pool2d(image, (2, 2), (2, 2), (1, 1), (0, 0, 0, 0), "max")
sch = s_tir.Schedule(te.create_prim_func([image, pooled]))

pool = sch.get_sblock("pool_max")
batch, channel, row, *_ = sch.get_loops(pool)
block = sch.fuse(batch, channel)
sch.bind(block, "blockIdx.x")
sch.bind(row, "threadIdx.x")

tile = sch.cache_read(pool, 0, "shared")
sch.compute_at(tile, block)
sch.storage_align(tile, 0, -2, 32, 1)
*_, tile_row, tile_column = sch.get_loops(tile)
sch.bind(sch.split(tile_row, [None, 4])[1], "threadIdx.x")
sch.vectorize(sch.split(tile_column, [None, 4])[1])
