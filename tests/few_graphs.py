"""Small Relax graphs for tests."""

from repro.model.workloads import Graph, Operation, Tensor

# A dynamic axis, both kinds of constant, a view between two kernels, tuples in and out, and three results.
VARIED = Graph(
    (Tensor(("n", 4)), Tensor((4, 3)), Tensor((3,), constant=2), Tensor((), constant=1.5)),
    (
        Operation("matmul", (0, 1)),
        Operation("add", (4, 2)),
        Operation("reshape", (5,), {"shape": ["n", 3, 1]}),
        Operation("sum", (6,), {"axis": [2]}),
        Operation("multiply", (7, 3)),
        Operation("split", (1,), {"indices_or_sections": 2}, item=1),
        Operation("concat", ((1, 1),), {"axis": 1}),
    ),
    {"n": 5},
)
# dlight inlines the bias into a reduction of one term.
BIASED_DEPTHWISE = Graph(
    (Tensor(("n", 4, 5, 5)), Tensor((4, 1, 1, 1)), Tensor((4, 1, 1))),
    (
        Operation("nn.conv2d", (0, 1), {"groups": 4}),
        Operation("add", (3, 2)),
        Operation("nn.max_pool2d", (4,), {"pool_size": [2, 2]}),
    ),
    {"n": 2},
)
# No rule of dlight schedules an adaptive pool whose windows differ in size.
UNEVEN_POOL = Graph(
    (Tensor((2, 6, 7, 7), "float16"),),
    (
        Operation("nn.relu", (0,)),
        Operation("nn.adaptive_avg_pool2d", (1,), {"output_size": [3, 3]}),
        Operation("negative", (2,)),
    ),
)
