"""Fuzzing a CUDA template of your own, with no TVM in the kernel's path.

    repro fuzz --family examples.row_sums:cases --cases 40 --store /tmp/row-sums

The template has a mistake, put there for this example: its vector loads assume that every row starts
on a multiple of the vector's width.
"""

from string import Template

from hypothesis import strategies as st

from repro import Buffer, Case, Draw, Kernel, Launch, Values

SOURCE = Template("""\
struct alignas(4 * $lanes) Lanes { float lane[$lanes]; };

extern "C" __global__ void row_sums(const float* matrix, float* sums) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= $rows) return;
  float sum = 0;
  int column = 0;
  for (; column + $lanes <= $columns; column += $lanes) {
    Lanes loaded = *(const Lanes*)(matrix + row * $columns + column);
    for (int i = 0; i < $lanes; ++i) sum += loaded.lane[i];
  }
  for (; column < $columns; ++column) sum += matrix[row * $columns + column];
  sums[row] = sum;
}
""")


@st.composite
def cases(draw: st.DrawFn) -> Draw:
    rows, columns = draw(st.integers(1, 64)), draw(st.integers(1, 64))
    threads, lanes = draw(st.sampled_from([1, 8, 32])), draw(st.sampled_from([1, 2, 4]))
    knobs = {"rows": rows, "columns": columns, "threads": threads, "lanes": lanes}
    kernel = Kernel(
        SOURCE.substitute(knobs),
        # Whole numbers add up exactly in any order, so the comparison needs no tolerance.
        (
            Buffer("matrix", "input", "float32", (rows, columns), Values(-99, 99)),
            Buffer("sums", "output", "float32", (rows,)),
        ),
        (Launch("row_sums", ("matrix", "sums"), grid=(-(-rows // threads), 1, 1), block=(threads, 1, 1)),),
    )
    return Draw(Case(kernel=kernel.expecting([kernel.input_arrays()["matrix"].sum(axis=1)])), knobs)
