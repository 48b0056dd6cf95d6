import pytest

from repro.model import limits
from repro.model.allowlist import check_index_map, check_tvmscript
from repro.model.errors import InputError
from repro.model.workloads import TVMScript


def function(*statements, signature='A: T.Buffer((8,), "float32")', decorator="T.prim_func(s_tir=True)"):
    body = "".join(f"    {line}\n" for statement in statements for line in statement.split("\n"))
    return f"@{decorator}\ndef main({signature}):\n{body}"


@pytest.mark.parametrize(
    "statement",
    [
        'T.func_attr({"tirx.noalias": True, "layout_free_buffers": [1]})',
        'T.func_attr({"target": T.target({"kind": "cuda", "arch": "sm_80", "host": {"kind": "llvm"}})})',
        'B = T.sblock_alloc_buffer((T.int64(8),), "float16", scope="shared.dyn")',
        'for i, k in T.grid(8, 4):\n    with T.sblock("c/2:0"):\n        a, b = T.axis.remap("SR", [i, k])',
        'for i in range(8):\n    v = T.axis.remap("S", [i])\n    T.reads(A[v:v + 1], A[()])',
        'for i in T.thread_binding(8, thread="threadIdx.x", annotations={"pragma_x": 1}):\n    pass',
        "v: T.let[T.int32] = T.Select(A[0] > 1 or not A[1] == 2, 1, -1)\nA[v] += T.float32(1e-05)",
        'A[0] = T.reinterpret("float32", ~T.Cast("int32", A[1]) << 23) * T.float32("-inf")',
        "if A[0] < 0:\n    A[0] = T.atan(A[1])\nelse:\n    A[0] = T.if_then_else(T.isnan(A[1]), 0, A[1])",
    ],
)
def test_what_tvm_prints_is_accepted(statement):
    check_tvmscript(function(statement))


HOSTILE = {
    "a builtin": lambda p: function(f'open("{p}", "w")'),
    "an import": lambda p: f'import os\nos.mkdir("{p}")\n' + function("pass"),
    "a statement after": lambda p: function("pass") + f'open("{p}", "w")\n',
    "an import inside": lambda p: function("import os", f'os.mkdir("{p}")'),
    "a module attribute": lambda p: function(f'T.tvm.os.mkdir("{p}")'),
    "a dunder": lambda p: function(f'T.float32.__globals__["__builtins__"]["open"]("{p}", "w")'),
    "a buffer's attribute": lambda p: function(f'A.__class__.__init__.__globals__["open"]("{p}", "w")'),
    "a builtin under a bound name": lambda p: function("f = open", f'f("{p}", "w")'),
    "a rebound T": lambda p: function("T = A", f'T.evaluate("{p}")'),
    "a decorator": lambda p: function("pass", decorator=f'open("{p}", "w")'),
    "a decorator's argument": lambda p: function("pass", decorator=f'T.prim_func(open("{p}", "w"))'),
    "an annotation": lambda p: function("pass", signature=f'A: open("{p}", "w")'),
    "an annotation as text": lambda p: function("pass", signature=f"A: \"open('{p}', 'w')\""),
    "a shape as text": lambda p: function("pass", signature=f"A: T.Buffer((\"open('{p}', 'w')\",))"),
    "a default": lambda p: function("pass", signature=f'A=open("{p}", "w")'),
    "a lambda": lambda p: function(f'T.evaluate((lambda: open("{p}", "w"))())'),
    "a comprehension": lambda p: function(f'T.reads([open("{p}", "w") for i in range(1)])'),
    "an f-string": lambda p: function(f"T.sblock(f\"{{open('{p}', 'w')}}\")"),
    "unpacked keywords": lambda p: function(f'T.sblock(**{{"name": open("{p}", "w")}})'),
    "an extern call": lambda p: function(f'T.evaluate(T.call_extern("int32", "mkdir", "{p}", 448))'),
    "a packed call": lambda p: function(f'T.call_packed("tvm.rpc.server.upload", "{p}")'),
    "a class body": lambda p: f'@I.ir_module\nclass Module:\n    x = open("{p}", "w")\n',
    "a metaclass": lambda p: f'@I.ir_module\nclass Module(metaclass=open("{p}", "w")):\n    pass\n',
    "C in a thread's name": lambda p: function(
        f'for i in T.thread_binding(1, thread="threadIdx.x + mkdir(\\"{p}\\", 448)"):\n    pass'
    ),
    "an LLVM option": lambda p: function(
        f'T.func_attr({{"target": T.target({{"kind": "llvm", "cl-opt": ["{p}"]}})}})'
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_text_is_refused_and_has_no_effect(name, tmp_path):
    with pytest.raises(InputError, match=r"allow-list|exactly one"):
        TVMScript(HOSTILE[name](tmp_path / "touched"))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "statement",
    [
        'T.sblock_attr({"pragma_import_c": "x"})',
        'T.sblock_attr({"pragma_" "import_llvm": "x"})',
        'T.sblock_attr({["pragma_"][0] + ["import_c"][0]: "x"})',
        "T.reads([0] * 9999999999)",
        "T.reads((1 and [0]) * 9999999999)",
        "T.reads(range(9999999999))",
        'axes = T.axis.remap("SS", [0, 0])',
        "A[0] = 9 ** 9 ** 9",
        "A[0] = 1 << 99999999999",
        "for i in range(2):\n    pass\nA[i] = 0",
    ],
)
def test_smuggled_code_and_huge_values_are_refused(statement):
    with pytest.raises(InputError, match="allow-list"):
        check_tvmscript(function(statement))


def test_a_refusal_names_the_line():
    with pytest.raises(InputError, match="line 4: `print"):
        check_tvmscript(function("pass", "print(1)"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (function("A[0] = " + "-" * limits.SYNTAX_DEPTH + "1"), "nests deeper"),
        (function("A[0] = " + "(" * 5000 + ")" * 5000), "not valid Python"),
        ("#" * (limits.TVMSCRIPT_BYTES + 1), "the limit is"),
        ("def main(\0):", "not valid Python"),
    ],
    ids=["deep", "brackets", "long", "nul"],
)
def test_limits(text, cause):
    with pytest.raises(InputError, match=cause):
        check_tvmscript(text)


def test_an_index_map_is_arithmetic_on_its_parameters(tmp_path):
    check_index_map("lambda i, j: (i // 16, (j % 16) ^ (i & 3), -j)")
    path = tmp_path / "touched"
    for text in (
        f'lambda i: open("{path}", "w")',
        f'lambda i=open("{path}", "w"): i',
        f'open("{path}", "w")',
        f'lambda i: i; open("{path}", "w")',
        "lambda i: i.__class__",
        "lambda i: j",
        "lambda i: [0] * 9999999999",
        "lambda i: 9 ** 9 ** 9",
    ):
        with pytest.raises(InputError, match="index map"):
            check_index_map(text)
    assert not path.exists()
