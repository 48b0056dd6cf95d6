"""The plugin's options. Each is `--repro-NAME`, and also `--NAME` unless the project has an option so named.

Every project that has the package installed loads the plugin, and pytest refuses an option that is defined
twice. So the short names are never defined: those that nobody knows are translated as the line is parsed.
"""

import argparse
import contextlib
import os
from collections.abc import Sequence
from typing import Any

import pytest

from repro.model.settings import EXECUTOR_CHOICES, TARGET_CHOICES

_FLAGS = {
    "require-gpu": "what this machine cannot check is an error, not a skip",
    "fail-on-new": "fail if the fuzz test finds a defect that is not stored",
    "fuzz-resume": "continue the campaign in --fuzz-out, or the latest one",
}
_WITH_VALUES: dict[str, tuple[str, dict[str, Any]]] = {
    "tvm-python": ("lower with the TVM of another Python interpreter", {"metavar": "PATH"}),
    "target": ("the kind of kernel that TVM generates", {"choices": TARGET_CHOICES}),
    "arch": ("build for this GPU, which need not be here", {"metavar": "sm_NN"}),
    "rpc": ("run kernels on the GPU of TVM's RPC server there", {"metavar": "HOST:PORT"}),
    "rpc-key": ("the key of the server, at --rpc's tracker or proxy", {"metavar": "KEY"}),
    "fuzz-minutes": ("fuzz for this long, and store new defects", {"type": float, "metavar": "M"}),
    "fuzz-seed": ("the seed of the generated cases; random by default", {"type": int, "metavar": "S"}),
    "fuzz-family": ("a schedule family, or module:name", {"action": "append", "default": [], "metavar": "F"}),
    "fuzz-store": ("the stored cases; by default suites/regressions", {"metavar": "DIR"}),
    "fuzz-out": ("the folder for the report; by default in reports/runs", {"metavar": "DIR"}),
}
_NAMES = (*_FLAGS, *_WITH_VALUES)

TAKING_A_VALUE = frozenset(
    {"--repro-executor", *(f"{prefix}{name}" for name in _WITH_VALUES for prefix in ("--", "--repro-"))}
)


def add_options(parser: pytest.Parser, plugins: pytest.PytestPluginManager) -> None:
    add = parser.getgroup("kernel-repro").addoption
    add("--repro-executor", choices=EXECUTOR_CHOICES, default="auto", help="what runs the kernels")
    for name, text in _FLAGS.items():
        add(f"--repro-{name}", action="store_true", help=f"or --{name}: {text}")
    for name, (text, details) in _WITH_VALUES.items():
        add(f"--repro-{name}", help=f"or --{name}: {text}", **details)
    plugins.register(_ShortNames(parser))


def is_campaign(config: pytest.Config) -> bool:
    return config.getoption("repro_fuzz_minutes") is not None or bool(config.getoption("repro_fuzz_resume"))


def requires_gpu(config: pytest.Config) -> bool:
    """Whether --require-gpu was given, also if the project defines that option itself."""
    return bool(config.getoption("repro_require_gpu")) or config.getoption("--require-gpu", False) is True


def _short_name(word: str) -> str | None:
    return next((name for name in _NAMES if word.partition("=")[0] == f"--{name}"), None)


class _ShortNames:
    """Wraps the parser's last step to translate `--NAME`, since only then is every other option known.

    No hook runs there for a plugin that a conftest loads. Afterwards `config.getoption` answers to the short
    names as well, until a conftest that is found during collection defines one of them.
    """

    def __init__(self, parser: pytest.Parser) -> None:
        self._parser, self._parse_as_pytest = parser, parser.parse
        self._parsed = argparse.Namespace()
        self._words: list[str] = []
        self._lent_defaults: set[str] = set()
        parser.parse = self._parse  # type: ignore[method-assign]

    def pytest_plugin_registered(self, plugin: object) -> None:
        """Give a late plugin's option its own default, which pytest skips if ours has set a value."""
        if self._lent_defaults and hasattr(plugin, "pytest_addoption"):
            with contextlib.suppress(pytest.UsageError):  # an option is required, and pytest lets that pass
                values = vars(self._parser.parse_known_args(self._words))
                for key in self._lent_defaults & values.keys():
                    setattr(self._parsed, key, values[key])
                    self._lent_defaults.remove(key)

    def _parse(
        self, args: Sequence[str | os.PathLike[str]], namespace: argparse.Namespace | None = None
    ) -> argparse.Namespace:
        words = [os.fspath(word) for word in args]
        # argparse takes an unknown word with a space in it for a path.
        probes = [word.replace(" ", "_") if _short_name(word) else word for word in words]
        ours = set(map(_short_name, self._parser.parse_known_and_unknown_args(probes)[1])) - {None}
        self._words = [f"--repro-{word[2:]}" if _short_name(word) in ours else word for word in words]
        self._parsed = parsed = self._parse_as_pytest(self._words, namespace)
        for name in _NAMES:
            key = name.replace("-", "_")
            value = getattr(parsed, f"repro_{key}")
            setattr(parsed, f"--{name}", value)
            if not hasattr(parsed, key):
                setattr(parsed, key, value)
                if name not in ours:
                    self._lent_defaults.add(key)
        return parsed
