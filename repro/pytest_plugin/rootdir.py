"""Keeping our options' values from being taken for test paths.

pytest chooses its rootdir and configuration before it loads any plugin. Given `--tvm-python PATH`, it takes
an existing PATH for a test path, and may choose another project's or none. A plugin cannot choose again, so
the session is started again with `--tvm-python=PATH`.
"""

import dataclasses
import os
import shlex
from collections.abc import Sequence

import pytest

from repro.pytest_plugin.options import TAKING_A_VALUE

_ADDED = "PYTEST_ADDOPTS"


def keep_values_apart(config: pytest.Config, parser: pytest.Parser, arguments: list[str]) -> None:
    """Join each of our options to its value, restarting pytest if a value was taken for a test path.

    Call it before the first conftests are loaded, which pytest also looks for beside the test paths.
    """
    added = shlex.split(os.environ.get(_ADDED, ""))
    given = [os.fspath(word) for word in config.invocation_params.args]
    # xdist's workers get these too, and a path that is not here now may be there when one of them starts.
    config.invocation_params = dataclasses.replace(config.invocation_params, args=tuple(_joined(given)))
    if _joined(added) != added:
        patch = pytest.MonkeyPatch()
        patch.setenv(_ADDED, shlex.join(_joined(added)))
        config.add_cleanup(patch.undo)
    words = [*added, *given]
    if any(os.path.exists(word.partition("=")[2]) for word in _joined(words) if word not in words):
        _abandon(config, parser)
        return
    arguments[:] = _joined(arguments)
    paths = parser.parse_known_args(arguments).file_or_dir
    config.known_args_namespace.file_or_dir = [path for path in paths if not path.startswith("--")]


def _joined(arguments: Sequence[str]) -> list[str]:
    """Return the arguments with each of our options and its value as one word."""
    words: list[str] = []
    for word in arguments:
        if words and words[-1] in TAKING_A_VALUE and not os.fspath(word).startswith("-"):
            words[-1] += f"={word}"
        else:
            words.append(word)
    return words


def _abandon(config: pytest.Config, parser: pytest.Parser) -> None:
    """Make this pytest session do nothing but start a new one. It loads no conftest and parses no options."""

    class Restart:
        @pytest.hookimpl(tryfirst=True)
        def pytest_cmdline_main(self) -> int:
            return pytest.main(list(config.invocation_params.args), config.invocation_params.plugins)

    parse = parser.parse
    parser.parse = lambda args, namespace=None: parse([], namespace)  # type: ignore[method-assign]
    config.known_args_namespace.noconftest = True
    config.pluginmanager.register(Restart())
