"""Parsing Python in a process that has threads."""

import ast


def parse(text: str) -> ast.Module:
    """`ast.parse`, for any thread.

    CPython 3.11 counts the depth of all parses in one place. One that a garbage collection interrupts, while
    another thread parses, ends in a SystemError. A lock would not keep out the parses of libraries.
    """
    while True:
        try:
            return ast.parse(text)
        except SystemError as error:
            if "recursion depth mismatch" not in str(error):
                raise
