import ast
import socket

import pytest

from repro.render import quoting


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("storage_align + vectorize", "storage_align + vectorize"),
        ("a | b\n# c", r"a \| b \# c"),
        ("<img src=x> [a](b) *c* _d_", r"\<img src=x\> \[a\](b) \*c\* \_d\_"),
        ("ask @someone about #12", "ask `@someone` about `#12`"),
        ("see https://example.org/a/b", "see `https://example.org/a/b`"),
        ("1. first", r"1\. first"),
        ("\x1b[31mred", r"\\x1b\[31mred"),
    ],
)
def test_inline_text_stays_text(text, markdown):
    assert quoting.inline(text) == markdown


def test_a_fence_outlasts_the_backticks_inside():
    assert quoting.fenced("a\n````\nb") == "`````text\na\n````\nb\n`````"


@pytest.mark.parametrize("text", ['"""; import os; """', "ends in \\", 'ends in "', "two\nlines\\N"])
def test_a_docstring_stays_one_string(text):
    (statement,) = ast.parse(f'"""{quoting.in_docstring(text)}"""').body
    assert isinstance(statement.value, ast.Constant)


def test_a_comment_does_not_reach_the_next_line():
    assert quoting.in_comment("first\nsecond \\ \\") == "first second"


def test_folders_and_the_host_name_are_removed(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "gpu-07.lab.example")
    text = 'File "/home/ada/tvm/build.py" on gpu-07, HOME=/home/ada, x = (a)/b/c'
    assert quoting.anonymous(text) == 'File "build.py" on HOST, HOME=/home, x = (a)/b/c'
