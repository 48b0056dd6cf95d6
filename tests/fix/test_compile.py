"""`repro.compile`, in one program of a user's, since pytest's own process never imports TVM."""

import json
import os
import subprocess
import sys

import pytest
from fix.layers import BROKEN, HEALTHY, INCURABLE, SCALED

PROGRAM = """
import json, sys
sys.modules["torch"] = None
import repro, tvm, tvm_ffi
from tvm import relax, te
from tvm.s_tir import dlight

CUDA = tvm.target.Target({"kind": "cuda", "arch": "sm_90", "max_shared_memory_per_block": 49152})
scripts, said = json.loads(sys.argv[1]), {}

def module(name):
    exec(scripts[name], names := {})
    return names["mod"]

def source(built):
    found = built.mod
    while found.kind != "cuda":
        found = found.imports[0]
    return found.inspect_source()

def attempt(label, given, *target, **options):
    try:
        built = repro.compile(given, *target, harness=harness, **options)
        said[label] = {"type": type(built).__name__, "source": source(built) if "llvm" not in target else ""}
    except (repro.CompileError, repro.InputError) as error:
        said[label] = {"error": type(error).__name__, "message": str(error), "names": getattr(error, "names", None)}

with repro.Harness(repro.Settings(executor="cpu", jobs=1)) as harness:
    for name in scripts:
        given = module(name)
        attempt(name, given, CUDA)
        said[name]["is_unchanged"] = tvm_ffi.structural_equal(given, module(name))
    for name in ("healthy", "scaled"):
        built = tvm.compile(module(name), CUDA)
        said[f"plain {name}"] = {"type": type(built).__name__, "source": source(built)}
    attempt("accepted", module("scaled"), CUDA, accept=["fused_conv2d_add"])
    attempt("own pipeline", module("scaled"), CUDA, relax_pipeline=relax.get_default_pipeline(CUDA))
    attempt("cpu", module("scaled"), "llvm")
    attempt("vulkan", module("scaled"), "vulkan")
    a = te.placeholder((8,), "float16", name="a")
    with CUDA:
        attempt("function", te.create_prim_func([a, te.compute((8,), lambda i: te.cosh(a[i]))]))
print(json.dumps(said))
"""  # noqa: E501


@pytest.fixture(scope="module")
def said():
    scripts = {
        "healthy": HEALTHY,
        "scaled": SCALED,
        "raising": BROKEN["depthwise"][0],
        "incurable": INCURABLE,
    }
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, json.dumps(scripts)],
        capture_output=True,
        text=True,
        env=os.environ | {"TVM_COMPILE_FORCE_FALLBACK": "1"},
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_it_stands_in_for_tvm_compile(said):
    assert said["healthy"] == said["plain healthy"] | {"is_unchanged": True}
    assert said["cpu"]["type"] == said["scaled"]["type"] == said["plain scaled"]["type"]

    for cured in ("scaled", "own pipeline"):
        assert said[cured]["source"] != said["plain scaled"]["source"], said[cured]
    assert said["scaled"]["is_unchanged"] and "conv2d_kernel" in said["raising"]["source"]
    assert "coshf(" in said["function"]["source"]

    assert (said["incurable"]["error"], said["incurable"]["names"]) == ("CompileError", ["median"])
    assert "median: not cured" in said["incurable"]["message"]
    assert said["accepted"]["source"] == said["plain scaled"]["source"]
    assert said["vulkan"]["error"] == "InputError"
