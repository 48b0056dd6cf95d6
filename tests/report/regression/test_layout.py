"""A test's text is laid out as TVM's repository wants it."""

import ast

import pytest

from repro.report.regression.layout import LICENCE, WIDTH, Code, file_for, wrap
from repro.report.regression.writer import name_for

SUM = " + ".join(f"A[i + {at}]" for at in range(30))


@pytest.mark.parametrize(
    "line",
    [
        f"B[i] = {SUM}",
        f"B[{SUM}] = T.max({SUM}, {SUM})",
        f"if {SUM} < 3 and {SUM} >= 0:",
        f"def func({', '.join(f'a{at}: T.Buffer((1, 2), n)' for at in range(9))}):",
        f"x = [f({SUM}) for s, t in zip({SUM}, u)]",
        f"x = np.array({[-1.5e-7] * 60})",
        f"f(a, lambda i, j: ({SUM}, j), '_')",
        f'f("a, b) + (c", {SUM}, ({SUM},))',
    ],
    ids=range(8),
)
def test_a_long_line_is_broken_and_keeps_its_meaning(line):
    lines, body = wrap(line), "\n    pass" * line.endswith(":")
    assert max(map(len, lines)) <= WIDTH
    assert ast.dump(ast.parse("\n".join(lines) + body)) == ast.dump(ast.parse(line + body))


def test_a_file_imports_only_what_it_uses_and_its_title_stays_text():
    code = Code("assert np.ones(1) and te", imports=("from tvm import te, topi",))
    text = file_for(code, "test_it", 'a """ \\ title', needs_gpu=False)
    assert text.startswith(LICENCE) and text.endswith("    tvm.testing.main()\n")
    assert "import numpy as np\n\nimport tvm\nimport tvm.testing\nfrom tvm import te\n\n\n" in text
    assert [type(each).__name__ for each in ast.parse(text).body].count("Expr") == 1


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("s_tir.ThreadSync: a barrier is missing, at times", "test_thread_sync_barrier_missing"),
        ("dlight.gpu.GEMV asserts on", "test_gemv_asserts"),
        ("?", "test_regression"),
    ],
)
def test_the_name_tells_the_culprit_and_the_flaw(title, name):
    assert name_for(title) == name
