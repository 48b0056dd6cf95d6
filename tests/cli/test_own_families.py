"""A user's family: where it is found, what it may print, and how its errors are shown."""

import json

import pytest

FAMILY = """
import os
import numpy as np
from hypothesis import strategies as st
from repro import Buffer, Case, Draw, Kernel, Launch

print("loading")

def case(threads):
    os.write(1, b"drawing\\n")
    kernel = Kernel(
        'extern "C" __global__ void k(int* a) { a[threadIdx.x] = 1; }',
        [Buffer("a", "output", "int32", (threads,))],
        [Launch("k", ["a"], block=(np.int64(threads), 1, 1))],
    )
    return Draw(Case(kernel=kernel.expecting([np.full(threads, 2)])), {"threads": np.int64(threads)})

wrong = st.integers(1, 64).map(case)
"""


def test_a_family_named_like_ours_that_prints_and_uses_numpy(processes, tmp_path):
    (tmp_path / "generators.py").write_text(FAMILY)
    options = ("--cases=1", "--executor=cpu", "-j1", "--store=store", "--shrink-seconds=1", "--json")
    done = processes.repro("fuzz", "--family", "generators:wrong", *options)
    assert done.returncode == 0, done.stderr
    assert "wrong_result" in [finding["fault"] for finding in json.loads(done.stdout)["findings"]]
    assert "loading" in done.stderr and "drawing" in done.stderr


@pytest.mark.parametrize("file", ["mine.py", "generators/mine.py"])
def test_an_error_while_loading_names_the_line_that_raised(processes, tmp_path, file):
    path = tmp_path / file
    path.parent.mkdir(exist_ok=True)
    path.write_text("import sibling\n")
    (tmp_path / "sibling.py").write_text("import json\njson.loads('')\n")
    module = file.removesuffix(".py").replace("/", ".")
    done = processes.repro("fuzz", "--family", f"{module}:cases", "--json")
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"].endswith(f"({tmp_path / 'sibling.py'}, line 2)")
